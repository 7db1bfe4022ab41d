package translate

import (
	"fmt"
	"regexp"

	"github.com/tidwall/gjson"
)

// What an [Unsupported] error tells the user to do, where several share it.
const (
	FixRemove  = "remove it, or use a model of the provider whose API this is"
	FixHistory = "send the whole conversation in the request, as text"
	fixInline  = "send the content itself, as base64, in place of a file id"
	FixContent = "send text, images or PDF files"
	FixTool    = "use function tools, or a model of the provider whose API this is"
)

// Unsupported is the error for a request that cannot be translated. It holds no text of the conversation.
type Unsupported struct {
	Field string // where in the request, such as messages[2].content[0]
	Fix   string // what to do instead
}

func (e *Unsupported) Error() string {
	return fmt.Sprintf("%s cannot be translated for this model; %s", e.Field, e.Fix)
}

// Refuse records the first reason why the request cannot be translated.
func (r *Request) Refuse(field, fix string) {
	if r.err == nil {
		r.err = &Unsupported{field, fix}
	}
}

// RefuseType is Refuse for a value whose type has no counterpart.
func (r *Request) RefuseType(path string, v gjson.Result, fix string) {
	r.Refuse(fmt.Sprintf("%s (type %s)", path, label(v.Get("type").Str)), fix)
}

var identifier = regexp.MustCompile(`^[a-z][a-z0-9_]{0,47}$`)

// label returns a client's field or type name if it looks like one: errors must not repeat arbitrary text.
func label(name string) string {
	if identifier.MatchString(name) {
		return name
	}
	return "unknown"
}
