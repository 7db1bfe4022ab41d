package translate

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// Object is a JSON object under construction. Its keys are written in sorted order, so the same conversation always
// gives the same bytes and providers' prompt caches keep working.
type Object map[string]any

// With sets key unless the value is empty, and returns o.
func (o Object) With(key string, value any) Object {
	switch v := value.(type) {
	case gjson.Result:
		if Present(v) {
			o[key] = json.RawMessage(v.Raw)
		}
		return o
	case string:
		if v == "" {
			return o
		}
	case int, int64:
		if v == 0 || v == int64(0) {
			return o
		}
	case []string:
		if len(v) == 0 {
			return o
		}
	case []Object:
		if len(v) == 0 {
			return o
		}
	case Object:
		if len(v) == 0 {
			return o
		}
	}
	o[key] = value
	return o
}

// Encode returns v as one line of JSON.
func Encode(v any) []byte {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	if err := e.Encode(v); err != nil {
		panic(err) // raw values come only from JSON that has been validated
	}
	return b.Bytes()[:b.Len()-1]
}

func parseObject(data []byte) (gjson.Result, bool) {
	if !json.Valid(data) {
		return gjson.Result{}, false
	}
	v := gjson.ParseBytes(data)
	return v, v.IsObject()
}

// IsObject reports whether s is a JSON object.
func IsObject(s string) bool {
	s = strings.TrimSpace(s)
	return strings.HasPrefix(s, "{") && strings.HasSuffix(s, "}") && json.Valid([]byte(s))
}

// Present reports whether v exists and is not null.
func Present(v gjson.Result) bool { return v.Type != gjson.Null }

// First returns the first of v's fields that is present.
func First(v gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if field := v.Get(path); Present(field) {
			return field
		}
	}
	return gjson.Result{}
}

// AsksNothing reports whether v is null, false, zero or empty: frameworks send such defaults for fields never set.
func AsksNothing(v gjson.Result) bool {
	if v.Type == gjson.JSON {
		return strings.TrimSpace(v.Raw[1:len(v.Raw)-1]) == ""
	}
	return v.Type != gjson.True && v.Num == 0 && v.Str == ""
}
