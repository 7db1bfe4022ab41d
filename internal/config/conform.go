package config

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// conform checks one layer against the type that it fills, and returns it in
// canonical spelling, so that layers merge whatever their letter case. Errors
// name the key and the fix.
func conform(value any, t reflect.Type, path string, tag reflect.StructTag) (any, error) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if text, ok := value.(typed); ok {
		var err error
		if value, err = text.read(t); err != nil {
			return nil, fmt.Errorf("%s %w", path, err)
		}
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
		case t.Elem() == reflect.TypeFor[Provider](), t.Elem() == reflect.TypeFor[Detector](), t.Elem() == reflect.TypeFor[Team]():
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
		if value == nil && path == "teams" { // a team needs no settings of its own
			value = map[string]any{}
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
	given := fmt.Sprint(value)
	text := strings.TrimSpace(given)
	switch {
	case strings.ContainsRune(text, utf8.RuneError): // a rule with such a word would never match
		return nil, fmt.Errorf("%s is not UTF-8; save the file as UTF-8", path)
	case t == reflect.TypeFor[Secret]():
		return given, checkSecret(text, path)
	case t == reflect.TypeFor[Duration]():
		d, err := time.ParseDuration(strings.ToLower(text))
		if err != nil || d <= 0 {
			return nil, fmt.Errorf("%s is %q; write a time with its unit, such as 30s or 5m", path, text)
		}
		return int64(d), nil
	case t.Kind() == reflect.Bool:
		if on, ok := truthValues[strings.ToLower(text)]; ok {
			return on, nil
		}
		return nil, fmt.Errorf("%s is %q; write true or false", path, text)
	case t.Kind() != reflect.String:
		return conformNumber(text, t, path)
	case tag.Get("enum") != "":
		choices := strings.Split(tag.Get("enum"), ",")
		if at := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) }); at >= 0 {
			return choices[at], nil
		}
		return nil, fmt.Errorf("%s is %q; write one of: %s", path, text, strings.Join(choices, ", "))
	}
	return given, nil
}

var truthValues = map[string]bool{"true": true, "yes": true, "on": true, "1": true, "false": false, "no": false, "off": false, "0": false}

func conformNumber(text string, t reflect.Type, path string) (any, error) {
	n, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || math.IsNaN(n) || math.Abs(n) >= 1e15:
		return nil, fmt.Errorf("%s is %q; write a plain number of up to 15 digits, with no unit or comma", path, text)
	case n < 0 && !strings.HasSuffix(path, "routing.bias"):
		return nil, fmt.Errorf("%s is %q; write a number that is not negative", path, text)
	case n != math.Trunc(n) && t.Kind() != reflect.Float64:
		return nil, fmt.Errorf("%s is %q; write a whole number", path, text)
	}
	return n, nil
}

func unknownKey(path, given string, known []string, t reflect.Type) error {
	if key, _, glued := strings.Cut(strings.ReplaceAll(given, "=", ":"), ":"); glued { // what follows may be a secret
		return fmt.Errorf("write a colon and a space after %q", join(path, key))
	}
	if t == reflect.TypeFor[Config]() {
		if section, key, ok := sectionOf(given); ok {
			return fmt.Errorf("unknown key %q; did you mean %q under %q (in the environment, SLUICE_%s)?", given, key, section, strings.ToUpper(section+"__"+key))
		}
	}
	return fmt.Errorf("unknown key %q; did you mean %q?", join(path, given), join(path, nearest(given, known)))
}

// sectionOf finds where a key belongs that was written at the top, as key, section.key or section_key.
func sectionOf(given string) (section, key string, ok bool) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Config]()) {
		if field.Type.Kind() != reflect.Struct {
			continue
		}
		section = keyOf(field)
		for _, key := range keysOf(field.Type) {
			if given == key || given == section+"."+key || given == section+"_"+key {
				return section, key, true
			}
		}
	}
	return "", "", false
}

func nearest(given string, known []string) string {
	distance := func(name string) int {
		return levenshtein.ComputeDistance(strings.ToLower(given), strings.ToLower(name))
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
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
