package config

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/sluice-proxy/sluice/presets"
)

var update = flag.Bool("update", false, "write the JSON Schema and the reference table from the config structs")

const (
	schemaFile    = "../../docs/config.schema.json"
	referenceFile = "../../docs/configuration.md"
	tableHead     = "| Key | Default | Meaning |\n|---|---|---|\n"
)

// A describer turns the config structs and their comments into a schema and a table.
type describer struct {
	comments map[string]string // by Type.Field
	table    strings.Builder
}

func newDescriber(t *testing.T) *describer {
	d := &describer{comments: map[string]string{}}
	names, _ := filepath.Glob("*.go")
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		d.readComments(file)
	}
	return d
}

func (d *describer) readComments(file *ast.File) {
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.TypeSpec); ok {
			if fields, ok := spec.Type.(*ast.StructType); ok {
				for _, f := range fields.Fields.List {
					for _, name := range f.Names {
						d.comments[spec.Name.Name+"."+name.Name] = strings.Join(strings.Fields(f.Doc.Text()), " ")
					}
				}
			}
		}
	}
}

type object = map[string]any

func (d *describer) schema(t reflect.Type, tag reflect.StructTag, path string, standard any) object {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return d.schema(t.Elem(), tag, path, standard)
	case kind == reflect.Struct:
		return d.structure(t, path, standard)
	case kind == reflect.Map:
		s := object{"type": []string{"object", "null"}, "additionalProperties": d.schema(t.Elem(), tag, path+".*", nil)}
		if keys := tag.Get("keys"); strings.Contains(keys, ",") {
			s["propertyNames"] = object{"enum": strings.Split(keys, ",")}
		}
		return s
	case kind == reflect.Slice:
		one := d.schema(t.Elem(), tag, path+"[]", nil)
		if t.Elem().Kind() == reflect.Struct {
			return object{"type": "array", "items": one}
		}
		return object{"anyOf": []any{object{"type": "array", "items": one}, one}}
	case tag.Get("enum") != "":
		return object{"enum": strings.Split(tag.Get("enum"), ",")}
	case t == reflect.TypeFor[Duration]():
		return object{"type": "string", "pattern": `^([0-9.]+(ms|s|m|h))+$`}
	}
	return object{"type": map[reflect.Kind]string{
		reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Int64: "integer", reflect.Float64: "number",
	}[t.Kind()]}
}

func (d *describer) structure(t reflect.Type, path string, standard any) object {
	properties := object{}
	standards, _ := standard.(object)
	for _, f := range reflect.VisibleFields(t) {
		key, comment := keyOf(f), d.comments[t.Name()+"."+f.Name]
		value, isSet := standards[key]
		_, isSection := value.(object)
		if f.Type.Kind() != reflect.Struct {
			shown := ""
			if isSet && !isSection {
				shown = fmt.Sprintf("`%v`", value)
			}
			fmt.Fprintf(&d.table, "| `%s` | %s | %s |\n", join(path, key), shown, strings.ReplaceAll(comment, "*", `\*`))
		}
		s := object{"$ref": "#/properties/" + key} // a team's section is described once, at the top level
		if t != reflect.TypeFor[Team]() || f.Type.Kind() != reflect.Pointer {
			s = d.schema(f.Type, f.Tag, join(path, key), value)
		}
		if s["description"] = comment; isSet && !isSection {
			s["default"] = value
		}
		properties[key] = s
	}
	types := []string{"object", "null"}
	if t == reflect.TypeFor[Key]() {
		types = []string{"object", "string"}
	}
	return object{"type": types, "properties": properties, "additionalProperties": false}
}

func TestSchemaAndReferenceFollowTheStructs(t *testing.T) {
	var standard any
	if err := yaml.Unmarshal(defaults, &standard); err != nil {
		t.Fatal(err)
	}
	d := newDescriber(t)
	schema := d.schema(reflect.TypeFor[Config](), "", "", standard)
	schema["$schema"], schema["title"] = "https://json-schema.org/draft/2020-12/schema", "sluice configuration"
	schemaJSON, _ := json.MarshalIndent(schema, "", "  ")
	page, _ := os.ReadFile(referenceFile)
	prose, _, _ := strings.Cut(string(page), tableHead)

	for file, want := range map[string]string{schemaFile: string(schemaJSON) + "\n", referenceFile: prose + tableHead + d.table.String()} {
		if *update {
			if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if got, _ := os.ReadFile(file); string(got) != want {
			t.Errorf("%s is out of date; run: go test ./internal/config -update", file)
		}
	}
}

func TestPresetsAndTheDocsExamplesFitTheSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(content []byte) error {
		asJSON, err := yaml.YAMLToJSON(content)
		if err != nil {
			return err
		}
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
		if err != nil {
			return err
		}
		return schema.Validate(value)
	}
	examples := map[string][]byte{"defaults": defaults}
	for _, p := range presets.List() {
		examples[p.Name], _ = presets.Get(p.Name)
	}
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		text, _ := os.ReadFile(page)
		for i, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(text, -1) {
			examples[fmt.Sprint(page, " example ", i+1)] = block[1]
		}
	}
	for name, content := range examples {
		if err := validate(content); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if validate([]byte("routing: {rewrite: up}")) == nil || validate([]byte("lisen: x")) == nil {
		t.Error("the schema accepts mistakes")
	}
}
