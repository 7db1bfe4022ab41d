package dialect

import (
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// tools reads a list of tool definitions.
func (w *walker) tools(list jsonscan.Value) {
	if list.Kind() != jsonscan.Array {
		w.structured(list, outside(router.Field), asField)
		return
	}
	for v := range list.All() {
		kind, spec := v.Get("type").Str(), v
		if nested := v.Get(kind); nested.Kind() == jsonscan.Object {
			spec = nested
		}
		tool := Tool{Value: v, Schema: spec.Get("parameters")}
		tool.Description = spec.Get("description").Raw()
		if !tool.Schema.Exists() {
			tool.Schema = spec.Get("input_schema")
		}
		name := spec.Get("name").Str()
		if kind == "" || kind == "function" || kind == "custom" {
			tool.Name = name
		} else {
			w.Needs.Hosted = true
		}
		if name == "" {
			name = kind
		}
		if v.Get("vector_store_ids").Exists() {
			w.State = "vector_store_ids"
		}
		w.Definitions, w.Tools = append(w.Definitions, tool), append(w.Tools, name)
		w.structured(v, outside(router.Definition), asDefinition)
	}
}
