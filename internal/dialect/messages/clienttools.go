package messages

import (
	"encoding/json"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect/translate"
)

// clientTools have a type, but run on the client. Claude knows their schemas, and other models must be told.
// The keys are the types without their dates.
var clientTools = map[string]struct{ description, schema string }{
	"bash": {
		"Runs a command in a bash session that keeps its state between calls.",
		`{"type":"object","properties":{"command":{"type":"string"},"restart":{"type":"boolean","description":"Start a new session instead."}}}`,
	},
	"text_editor": {
		"Views a file or folder, creates a file from file_text, replaces old_str by new_str, or inserts insert_text after insert_line.",
		`{"type":"object","required":["command","path"],"properties":{"command":{"type":"string","enum":["view","create","str_replace","insert"]},` +
			`"path":{"type":"string"},` + editProperties + `}}`,
	},
	"memory": {
		"Keeps notes between conversations, as files under /memories. It views, creates, edits and deletes the file at path, or renames old_path to new_path.",
		`{"type":"object","required":["command"],"properties":{"command":{"type":"string","enum":["view","create","str_replace","insert","delete","rename"]},` +
			`"path":{"type":"string"},"old_path":{"type":"string"},"new_path":{"type":"string"},` + editProperties + `}}`,
	},
}

const editProperties = `"view_range":{"type":"array","items":{"type":"integer"}},"file_text":{"type":"string"},` +
	`"old_str":{"type":"string"},"new_str":{"type":"string"},"insert_line":{"type":"integer"},"insert_text":{"type":"string"}`

// clientTool returns a tool of such a type as a function.
func clientTool(kind, name string) (translate.Tool, bool) {
	known, ok := clientTools[strings.TrimRight(kind, "_0123456789")]
	return translate.Tool{Name: name, Description: known.description, Schema: json.RawMessage(known.schema)}, ok
}
