package translate

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var combinators = []string{"anyOf", "oneOf", "allOf"}

// flatten turns a schema with anyOf, oneOf or allOf at its top, which providers reject, into one
// object with the properties of every branch. The description then tells the model of the branches.
func (t *Tool) flatten() {
	root := gjson.ParseBytes(t.Schema)
	if !Present(First(root, combinators...)) {
		return
	}
	flat, variants := Object{}, map[string][]json.RawMessage{}
	for key, v := range root.ForEach {
		flat[key.Str] = json.RawMessage(v.Raw)
	}
	addProperties := func(schema gjson.Result) {
		for name, v := range schema.Get("properties").ForEach {
			if known := variants[name.Str]; len(known) < maxVariants && !slices.ContainsFunc(known, func(k json.RawMessage) bool { return string(k) == v.Raw }) {
				variants[name.Str] = append(known, json.RawMessage(v.Raw))
			}
		}
	}
	addProperties(root)
	required, definitions := requiredBy(root), definitionsOf(root)
	for _, combinator := range combinators {
		branches := root.Get(combinator)
		if delete(flat, combinator); !branches.IsArray() {
			continue
		}
		t.Description += "\n\nThe arguments must also match: " + `{"` + combinator + `":` + branches.Raw + "}"
		requiring, all := map[string]int{}, branches.Array()
		for _, branch := range all {
			if ref := branch.Map()["$ref"].Str; definitions[ref].Exists() {
				branch = definitions[ref]
				delete(definitions, ref) // a second reference adds nothing
			}
			addProperties(branch)
			for name := range requiredBy(branch) {
				if requiring[name]++; combinator == "allOf" || requiring[name] == len(all) {
					required[name] = true
				}
			}
		}
	}
	properties := Object{}
	for name, schemas := range variants {
		if properties[name] = schemas[0]; len(schemas) > 1 {
			properties[name] = Object{"anyOf": schemas}
		}
	}
	flat["type"], flat["properties"] = "object", properties
	t.Schema, t.Strict = Encode(flat.With("required", slices.Sorted(maps.Keys(required)))), false
	t.Description = strings.TrimSpace(t.Description)
}

// maxVariants bounds the search for a property's repeated schemas.
const maxVariants = 256

func requiredBy(schema gjson.Result) map[string]bool {
	names := map[string]bool{}
	for _, name := range schema.Get("required").Array() {
		names[name.Str] = true
	}
	return names
}

// definitionsOf returns a schema's definitions by the $ref that names each.
func definitionsOf(schema gjson.Result) map[string]gjson.Result {
	byRef, members := map[string]gjson.Result{}, schema.Map()
	for _, place := range []string{"$defs", "definitions"} {
		for name, definition := range members[place].ForEach {
			byRef["#/"+place+"/"+name.Str] = definition
		}
	}
	return byRef
}
