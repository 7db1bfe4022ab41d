package ollama

import (
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// withoutBooleans returns a schema without the subschemas true and false, on which Ollama
// fails the request. True becomes the empty schema, and a property that is false goes.
func withoutBooleans(schema []byte) []byte {
	root, err := jsonscan.ParseLenient(schema)
	if err != nil {
		return schema
	}
	if plain, err := jsonscan.Splice(schema, booleanEdits(nil, root)); err == nil {
		return plain
	}
	return schema
}

func booleanEdits(edits []jsonscan.Edit, schema jsonscan.Value) []jsonscan.Edit {
	if schema.True() {
		return append(edits, schema.Replace("{}"))
	}
	for member := range schema.All() {
		switch member.Key() {
		case "properties", "$defs", "definitions", "anyOf", "oneOf", "allOf", "prefixItems":
			edits = append(edits, member.Remove(func(v jsonscan.Value) bool { return v.Raw() == "false" })...)
			for subschema := range member.All() {
				edits = booleanEdits(edits, subschema)
			}
		case "items":
			edits = booleanEdits(edits, member)
		}
	}
	return edits
}
