package config

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// envPath returns the key that an environment variable sets. Other programs
// define SLUICE_ variables too, as Kubernetes does for a Service named sluice,
// so a name without __ counts only if it is, or is plainly meant as, a key.
func envPath(name string) ([]string, bool) {
	rest, ok := strings.CutPrefix(name, "SLUICE_")
	if !ok {
		return nil, false
	}
	path := strings.Split(strings.ToLower(rest), "__")
	if len(path) > 1 {
		return path, true
	}
	for _, section := range reflect.VisibleFields(reflect.TypeFor[Config]()) {
		if isNear(path[0], keyOf(section)) {
			return path, true
		}
		key, inSection := strings.CutPrefix(path[0], keyOf(section)+"_")
		if inSection && section.Type.Kind() == reflect.Struct && slices.Contains(keysOf(section.Type), key) {
			return path, true // it is refused later, with the correct spelling in the message
		}
	}
	return nil, false
}

func isNear(given, key string) bool {
	return given == key || len(key) > 5 && levenshtein.ComputeDistance(given, key) <= 2
}

// typed is a value from the environment or a flag. Its field's type says how to read it.
type typed string

func (v typed) read(t reflect.Type) (any, error) {
	text, kind := string(v), t.Kind()
	if kind != reflect.Slice && kind != reflect.Map && kind != reflect.Struct {
		return text, nil
	}
	if strings.IndexAny(text, "[{") == 0 || text == "null" {
		if value, err := decodeYAML([]byte(text)); err == nil {
			return value, nil
		}
	}
	if kind != reflect.Slice {
		return text, nil
	}
	list := []any{}
	for element := range strings.SplitSeq(text, ",") {
		// Splitting \d{4,6} at its comma would give two valid patterns that match nothing.
		if strings.Contains(text, ",") && strings.LastIndexAny(element, "[{") > strings.LastIndexAny(element, "]}") {
			return nil, errors.New("has a comma inside brackets; write the list with its values in quotes, as ['a', 'b']")
		}
		if element = strings.TrimSpace(element); element != "" {
			list = append(list, element)
		}
	}
	return list, nil
}
