// Package dialect holds what sluice's APIs share: the walk that finds every text of a request with its
// place in the body, and the way back, which restores markers, holds tool calls for review and counts
// tokens. Bytes that need none of this pass as they came.
//
// What only one API knows is in a package below this one, which describes it in a [Dialect].
package dialect

import (
	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// The families of APIs. Each is also the name of its clients' default provider.
const (
	OpenAI    = "openai"
	Anthropic = "anthropic"
)

// A Dialect is one API. Other packages ask what it can do, never which one it is.
// A function that the API has no use for is nil.
type Dialect struct {
	// Name is its name in providers.*.apis and in the catalogue.
	Name string
	// Path is empty if no provider serves it.
	Path string
	// Family says whose keys and headers its clients send.
	Family string

	Generates bool // it asks a model to write, so that another model can stand in
	Legacy    bool // few models serve it
	Embeds    bool // its answers compare only with those of the same model
	FreeForm  bool // its bodies may be anything: JSON of any layout, forms or files
	Lines     bool // it streams lines of JSON, not server-sent events

	// Conversation is the member that lists the messages, if it has a conversation with tools.
	Conversation string
	// Retold is the member of a free-form body that lists such messages again, to be compacted or counted.
	// What was withheld from the conversation is withheld there too.
	Retold string
	// TokenField is the member that may hold arrays of tokens in place of text.
	TokenField string
	// SecretField is a member that holds credentials for the provider itself to keep, and is not scanned.
	SecretField string
	// FormatField is a member that describes the answer's format, under a name that holds user text elsewhere.
	FormatField string

	// Makes is what its route makes of a text, such as Speech, if that is no text.
	Makes string

	// Inspect checks a request's layout, and notes in it what the shared walk cannot know.
	Inspect func(*Request) error
	// AddNote adds a note to the system prompt. It joins the app's own, because
	// some servers take only one and others only the last.
	AddNote func(r *Request, note string) jsonscan.Edit
	// AskForUsage makes a stream end with its token counts. It returns no edit if it would anyway.
	AskForUsage func(*Request) []jsonscan.Edit
	// Portable fits a body to a server that only imitates the API's maker. It also names members to drop.
	Portable func(body jsonscan.Value) (edits []jsonscan.Edit, drop []string)
	// SetEffort asks for the model's nearest to a reasoning effort, which may be empty. It also names members to drop.
	SetEffort func(body jsonscan.Value, wanted string, t *Target) (edits []jsonscan.Edit, drop []string)
	// MendHistory fits a conversation to a model's rules for reasoning, signatures, ids and the order of roles.
	MendHistory func(body jsonscan.Value, t *Target) []jsonscan.Edit

	// EditAnswer returns the edits of a whole answer, apart from restoring its markers.
	EditAnswer func(a *Answer, root jsonscan.Value) []jsonscan.Edit
	// NewProtocol returns the reader of a stream, which serves whether or not the stream is translated.
	NewProtocol func(*Stream) Protocol
	// Error and ErrorEvent write a failure so that the API's SDKs raise it as usual.
	Error      func(Failure) string
	ErrorEvent func(Failure) *sse.Event
	// ShownAs returns a status and a code with which the API's agents show a refusal's own message, and not one of theirs.
	ShownAs func(status int, code string) (int, string)

	// Client and Server translate from and to the API.
	Client translate.Client
	Server translate.Server
}

// Converses reports whether the dialect has a conversation with tools.
func (d *Dialect) Converses() bool { return d.Conversation != "" }
