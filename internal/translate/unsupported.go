package translate

import (
	"fmt"
	"regexp"

	"github.com/tidwall/gjson"
)

// What an [Unsupported] error tells the user to do, where several share it.
const (
	fixRemove  = "remove it, or use a model of the provider whose API this is"
	fixHistory = "send the whole conversation in the request, as text"
	fixInline  = "send the content itself, as base64, in place of a file id"
	fixContent = "send text, images or PDF files"
	fixTool    = "use function tools, or a model of the provider whose API this is"
)

// Unsupported is the error for a request that cannot be translated. It holds no text of the conversation.
type Unsupported struct {
	Field string // where in the request, such as messages[2].content[0]
	Fix   string // what to do instead
}

func (e *Unsupported) Error() string {
	return fmt.Sprintf("%s cannot be translated for this model; %s", e.Field, e.Fix)
}

// refuse records the first reason why the request cannot be translated.
func (r *request) refuse(field, fix string) {
	if r.err == nil {
		r.err = &Unsupported{field, fix}
	}
}

func (r *request) refuseType(path string, v gjson.Result, fix string) {
	r.refuse(fmt.Sprintf("%s (type %s)", path, label(v.Get("type").Str)), fix)
}

var identifier = regexp.MustCompile(`^[a-z][a-z0-9_]{0,47}$`)

// label returns a client's field or type name if it looks like one: errors must not repeat arbitrary text.
func label(name string) string {
	if identifier.MatchString(name) {
		return name
	}
	return "unknown"
}
