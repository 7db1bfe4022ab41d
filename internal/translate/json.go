package translate

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// obj is a JSON object under construction. Its keys are written in sorted order, so the same conversation always
// gives the same bytes and providers' prompt caches keep working.
type obj map[string]any

// with sets key unless the value is empty, and returns o.
func (o obj) with(key string, value any) obj {
	switch v := value.(type) {
	case gjson.Result:
		if present(v) {
			o[key] = json.RawMessage(v.Raw)
		}
		return o
	case string:
		if v == "" {
			return o
		}
	case int64:
		if v == 0 {
			return o
		}
	case []string:
		if len(v) == 0 {
			return o
		}
	case []obj:
		if len(v) == 0 {
			return o
		}
	case obj:
		if len(v) == 0 {
			return o
		}
	}
	o[key] = value
	return o
}

// encode returns v as one line of JSON.
func encode(v any) []byte {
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

func isObject(s string) bool {
	s = strings.TrimSpace(s)
	return strings.HasPrefix(s, "{") && strings.HasSuffix(s, "}") && json.Valid([]byte(s))
}

// present reports whether v exists and is not null.
func present(v gjson.Result) bool { return v.Type != gjson.Null }

// first returns the first of v's fields that is present.
func first(v gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if field := v.Get(path); present(field) {
			return field
		}
	}
	return gjson.Result{}
}

// asksNothing reports whether v is null, false, zero or empty: frameworks send such defaults for fields never set.
func asksNothing(v gjson.Result) bool {
	if v.Type == gjson.JSON {
		return strings.TrimSpace(v.Raw[1:len(v.Raw)-1]) == ""
	}
	return v.Type != gjson.True && v.Num == 0 && v.Str == ""
}
