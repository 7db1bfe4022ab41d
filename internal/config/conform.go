package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/goccy/go-yaml"
)

// typed is a value from the environment or a flag. Its field's type says how to read it.
type typed string

// conform checks one layer against the type that it fills, and returns it in
// canonical spelling, so that layers merge whatever their letter case. Errors
// name the key and the fix.
func conform(value any, t reflect.Type, path string, tag reflect.StructTag) (any, error) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if text, ok := value.(typed); ok {
		value = readTyped(string(text), t)
	}
	if value == nil {
		return nil, nil
	}
	if _, isMap := value.(map[string]any); t == reflect.TypeFor[Key]() && !isMap {
		value = map[string]any{"key": value}
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		entries, ok := value.(map[string]any)
		if !ok {
			return nil, fmt.Errorf("%s must hold keys and values, such as `name: value`", describe(path))
		}
		return conformEntries(entries, t, path, tag)
	case reflect.Slice:
		list, ok := value.([]any)
		if !ok {
			list = []any{value}
		}
		out := []any{}
		for i, element := range list {
			element, err := conform(element, t.Elem(), fmt.Sprintf("%s[%d]", path, i), tag)
			if err != nil {
				return nil, err
			}
			// An empty key must be refused later; dropping it would leave the proxy open.
			if element == nil && t.Elem().Kind() == reflect.Struct {
				element = map[string]any{}
			}
			if element != nil && element != "" {
				out = append(out, element)
			}
		}
		return out, nil
	}
	return conformScalar(value, t, path, tag)
}

func readTyped(text string, t reflect.Type) any {
	kind := t.Kind()
	if kind != reflect.Slice && kind != reflect.Map && kind != reflect.Struct {
		return text
	}
	var value any
	if (strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") || text == "null") && yaml.Unmarshal([]byte(text), &value) == nil {
		return value
	}
	if kind != reflect.Slice {
		return text
	}
	list := []any{}
	for element := range strings.SplitSeq(text, ",") {
		if element = strings.TrimSpace(element); element != "" {
			list = append(list, element)
		}
	}
	return list
}

func conformEntries(entries map[string]any, t reflect.Type, path string, tag reflect.StructTag) (any, error) {
	out := map[string]any{}
	for _, given := range slices.Sorted(maps.Keys(entries)) {
		key, known := strings.TrimSpace(given), []string(nil)
		switch keys := tag.Get("keys"); {
		case t.Kind() == reflect.Struct:
			key, known = strings.ToLower(key), keysOf(t)
		case keys == "upper":
			key = strings.ToUpper(key)
		case keys != "":
			key, known = strings.ToUpper(key), strings.Split(keys, ",")
		case t.Elem() == reflect.TypeFor[Provider]():
			key = strings.ToLower(key)
		}
		at := slices.Index(known, key)
		if known != nil && at < 0 {
			return nil, unknownKey(path, given, known, t)
		}
		if _, twice := out[key]; twice {
			return nil, fmt.Errorf("%s is set twice, in different letter case; keep one", join(path, key))
		}
		var value any
		var err error
		if t.Kind() == reflect.Struct {
			value, err = conform(entries[given], t.Field(at).Type, join(path, key), t.Field(at).Tag)
		} else {
			value, err = conform(entries[given], t.Elem(), join(path, key), reflect.StructTag(`enum:"`+tag.Get("enum")+`"`))
		}
		if err != nil {
			return nil, err
		}
		// A key with nothing after it changes nothing, except that it removes a provider.
		if value != nil || path == "providers" {
			out[key] = value
		}
	}
	return out, nil
}

func conformScalar(value any, t reflect.Type, path string, tag reflect.StructTag) (any, error) {
	if kind := reflect.TypeOf(value).Kind(); kind == reflect.Map || kind == reflect.Slice {
		return nil, fmt.Errorf("%s must be a single value; put it in quotes if it holds brackets or a colon", path)
	}
	text := fmt.Sprint(value)
	if t.Kind() != reflect.String || tag.Get("enum") != "" {
		text = strings.TrimSpace(text)
	}
	switch {
	case t == reflect.TypeFor[Duration]():
		d, err := time.ParseDuration(strings.ToLower(text))
		if err != nil || d <= 0 {
			return nil, fmt.Errorf("%s is %q; write a time with its unit, such as 30s or 5m", path, text)
		}
		return int64(d), nil
	case t.Kind() == reflect.Bool:
		if on, ok := map[string]bool{"true": true, "yes": true, "on": true, "1": true, "false": false, "no": false, "off": false, "0": false}[strings.ToLower(text)]; ok {
			return on, nil
		}
		return nil, fmt.Errorf("%s is %q; write true or false", path, text)
	case t.Kind() != reflect.String:
		n, err := strconv.ParseFloat(text, 64)
		isWhole := t.Kind() != reflect.Float64
		if err != nil || !(n > -1e15 && n < 1e15) || isWhole && n != float64(int64(n)) || n < 0 && path != "routing.bias" {
			return nil, fmt.Errorf("%s is %q; write a plain number that is not negative", path, text)
		}
		return n, nil
	case tag.Get("enum") != "":
		choices := strings.Split(tag.Get("enum"), ",")
		if at := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) }); at >= 0 {
			return choices[at], nil
		}
		return nil, fmt.Errorf("%s is %q; write one of: %s", path, text, strings.Join(choices, ", "))
	}
	if _, isText := value.(string); !isText && strings.HasPrefix(path, "privacy.") {
		// YAML has already turned 007 into 7, and a rule must match what was typed.
		return nil, fmt.Errorf("%s reads as the number or truth value %s; put it in quotes", path, text)
	}
	return text, nil
}

func unknownKey(path, given string, known []string, t reflect.Type) error {
	if t == reflect.TypeFor[Config]() {
		for _, section := range reflect.VisibleFields(t) {
			if section.Type.Kind() != reflect.Struct {
				continue
			}
			for _, key := range keysOf(section.Type) {
				if name := keyOf(section); given == name+"_"+key || given == name+"."+key || given == key {
					return fmt.Errorf("unknown key %q; did you mean %q under %q (in the environment, SLUICE_%s)?", given, key, name, strings.ToUpper(name+"__"+key))
				}
			}
		}
	}
	return fmt.Errorf("unknown key %q; did you mean %q?", join(path, given), join(path, nearest(given, known)))
}

func nearest(given string, known []string) string {
	distance := func(name string) int {
		return levenshtein.ComputeDistance(strings.ToLower(given), strings.ToLower(name))
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}

func isNear(given, key string) bool {
	return given == key || len(key) > 5 && levenshtein.ComputeDistance(given, key) <= 2
}

func keyOf(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func keysOf(t reflect.Type) []string {
	keys := make([]string, t.NumField())
	for i := range keys {
		keys[i] = keyOf(t.Field(i))
	}
	return keys
}

func join(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

func describe(path string) string {
	if path == "" {
		return "the file"
	}
	return path
}
