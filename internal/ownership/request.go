package ownership

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect"
	responsesapi "github.com/sluice-proxy/sluice/internal/dialect/responses"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// A Use is what one request does with objects at its provider.
type Use struct {
	// Batch holds the bodies of the requests that it asks, or uploads, to be run later.
	Batch []jsonscan.Value

	named        []string // objects, as kind/id
	makes, lists string   // a kind
	// isFreeForm marks a route that is about objects, unlike one that asks a model.
	isFreeForm bool
	// isDownload says that the answer is a file's content, and listsItems that it lists a conversation's or a response's items.
	isDownload, listsItems bool
	draws                  bool
}

// Draws reports whether the request asks for a picture or a video, for which it need not name a model.
func (u *Use) Draws() bool { return u.draws }

// RunsBatch reports whether the request starts a batch, unlike one that only uploads its file.
func (u *Use) RunsBatch() bool { return u.makes == batches || u.makes == "messages/batches" }

// IsList reports whether the answer lists every owner's objects, and so must pass through [Owner.Filter].
func (u *Use) IsList() bool { return u.lists != "" }

// references are the members that name an object, with its kind. Each may hold an id, an object with an id, or a list of them.
var references = map[string]string{
	"file_id": files, "file_ids": files, "input_file_id": files, "training_file": files, "validation_file": files,
	"vector_store_id": "vector_stores", "vector_store_ids": "vector_stores",
	"previous_response_id": responses, "comparison_response_id": responses, "conversation": "conversations",
	"container": "containers", "container_id": "containers", "skill_id": "skills", "audio": "audio",
}

// freeFormReferences count only on routes that are about objects. Gateways let apps use some of these names for labels of their own.
var freeFormReferences = map[string]string{
	"response_id": responses, "conversation_id": "conversations", "batch_id": batches, "assistant_id": "assistants", "thread_id": "threads",
	"agent": "agents", "agent_id": "agents", "environment_id": "environments", "session_id": "sessions", "session_ids": "sessions",
	"memory_store_id": "memory_stores", "vault_id": "vaults", "vault_ids": "vaults", "video": "videos", "deployment_id": "deployments",
}

// Read finds the objects that a request names in its path, its query and its body. Its errors are refusals.
func Read(r *http.Request, req *dialect.Request, body []byte) (*Use, error) {
	u := &Use{isFreeForm: req.Dialect.FreeForm}
	if err := u.readPath(r.Method, r.URL.Path); err != nil {
		return nil, err
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, uncheckable("its query cannot be read")
	}
	u.readFields(query)

	media, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // without a type, the content decides
	switch root := req.Root; {
	case u.isFreeForm && strings.HasPrefix(media, "multipart/"):
		err = u.readForm(body, params["boundary"])
	case root.Kind() == jsonscan.Object:
		err = u.readJSON(root)
		if !u.isFreeForm && !req.Stored && !root.Get("store").True() && !root.Get("background").True() {
			u.makes = "" // the provider does not keep this answer
		}
	case bytes.ContainsRune(body, '{'): // a provider might still read it as JSON
		err = uncheckable("its body is neither a JSON object nor a form")
	default:
		fields, _ := url.ParseQuery(strings.ReplaceAll(string(body), ";", "&")) // plain text has none
		u.readFields(fields)
	}
	slices.Sort(u.named)
	u.named = slices.Compact(u.named)
	return u, err
}

func uncheckable(why string) error {
	return refusal.BadRequest("ownership_unknown", "sluice cannot check whose objects this request names, because %s", why)
}

func (u *Use) name(kind, id string) {
	if id != "" && (kind != responses || !strings.HasPrefix(id, responsesapi.IDPrefix)) { // no provider has sluice's own answers
		u.named = append(u.named, kind+"/"+id)
	}
}

func (u *Use) kindOf(member string) string {
	kind := references[member]
	if kind == "" && u.isFreeForm {
		kind = freeFormReferences[member]
	}
	if kind == "environments" && strings.HasPrefix(u.makes, "agents/") { // OpenAI's, not Anthropic's
		return "agents/environments"
	}
	return kind
}

// readFields reads a query or a form, in which nested members are spelt like images[][file_id].
func (u *Use) readFields(fields url.Values) {
	for field, values := range fields {
		var kind string
		for _, member := range strings.FieldsFunc(field, func(r rune) bool { return r == '[' || r == ']' || r == '.' }) {
			if member == "metadata" {
				break
			} else if k := u.kindOf(member); k != "" {
				kind = k
			}
		}
		if slices.Contains(cursors, field) {
			kind = u.lists
		}
		for _, value := range values {
			if nested, err := jsonscan.ParseLenient([]byte(value)); err == nil && nested.Len() > 0 && field != "prompt" {
				u.walk(nested, field)
			} else if kind != "" {
				u.name(kind, value)
			}
		}
	}
}

func (u *Use) readJSON(root jsonscan.Value) error {
	if u.makes == uploads && root.Get("purpose").Str() == "batch" {
		return uncheckable("a batch's file comes in parts; upload it whole, to /v1/files")
	}
	if u.RunsBatch() {
		for request := range root.Get("requests").All() {
			u.Batch = append(u.Batch, request.Get("params"))
		}
	}
	u.walk(root, "")
	return nil
}

func (u *Use) readForm(body []byte, boundary string) error {
	fields, contents := url.Values{}, [][]byte(nil)
	for form := multipart.NewReader(bytes.NewReader(body), boundary); ; {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a form that is cut short
			break
		}
		var content []byte
		if err == nil {
			content, err = io.ReadAll(part)
		}
		switch {
		case err != nil:
			return uncheckable("its form cannot be read")
		case part.FormName() == "file" || part.FileName() != "" && len(content) > maxFieldSize:
			contents = append(contents, content)
		default:
			fields.Add(part.FormName(), string(content))
		}
	}
	isBatch := slices.ContainsFunc(fields["purpose"], func(purpose string) bool { return strings.EqualFold(strings.TrimSpace(purpose), "batch") })
	if u.readFields(fields); !isBatch { // any other file's content is the user's data, and opens nothing
		return nil
	}
	for _, content := range contents {
		if err := u.readBatchFile(content); err != nil {
			return err
		}
	}
	return nil
}

// maxFieldSize is the size up to which a part may be a field, although it has a file's name.
const maxFieldSize = 256

func (u *Use) readBatchFile(content []byte) error {
	for line := range bytes.Lines(content) {
		if line = bytes.Trim(line, " \t\r\n\ufeff"); len(line) == 0 {
			continue
		}
		request, err := jsonscan.Parse(line)
		if err != nil {
			return uncheckable("a line of this batch is not JSON")
		}
		u.Batch = append(u.Batch, request.Get("body"))
		u.walk(request, "")
	}
	return nil
}

// isData reports whether a member's content is the app's or the model's own. A file_id
// in there is some other system's, and the provider opens nothing for it.
func isData(member, parent jsonscan.Value) bool {
	switch member.Key() {
	case "metadata", "client_metadata", "attributes", "filters", "headers", "arguments", "parameters", "schema", "input_schema", "output_schema", "input_examples":
		return parent.Key() != "variables" // a prompt's variables have any names, and may be files
	case "input":
		return parent.Key() != "variables" && strings.HasSuffix(parent.Get("type").Str(), "tool_use")
	}
	return false
}

// walk notes the references in a value that stands under the given name.
func (u *Use) walk(v jsonscan.Value, name string) {
	if kind := u.kindOf(name); kind != "" && (kind != "audio" || v.Kind() == jsonscan.Object) {
		u.name(kind, v.Str())
		u.name(kind, v.Get("id").Str())
	}
	if (name == "input" || name == items) && isItemReference(v) {
		u.name(items, v.Get("id").Str())
	}
	for child := range v.All() {
		switch key := child.Key(); {
		case v.Kind() == jsonscan.Array:
			u.walk(child, name)
		case name == "variables":
			u.walk(child, "")
		case isData(child, v), key == "skill_id" && isPublicSkill(v):
		case key == "annotations", key == "citations", key == "results": // an earlier answer's remarks on its sources
		default:
			u.walk(child, key)
		}
	}
}

func isPublicSkill(skill jsonscan.Value) bool {
	return skill.Get("type").Str() == "anthropic" || strings.HasPrefix(skill.Get("skill_id").Str(), "openai-")
}

// isItemReference reports whether the provider would look an item's content up by its id.
func isItemReference(item jsonscan.Value) bool {
	id := item.Get("id").Str()
	if id == "" || strings.HasPrefix(id, dialect.OwnReasoningPrefix) {
		return false
	}
	switch item.Get("type").Str() {
	case "item_reference":
		return true
	case "", "message":
		return !item.Get("content").Exists()
	case "reasoning":
		return item.Get("encrypted_content").Str() == ""
	case "image_generation_call":
		return item.Get("result").Str() == ""
	case "file_search_call", "code_interpreter_call": // their results stay at the provider
		return true
	}
	return false
}
