// Package eval scores sluice's decisions on labelled data.
package eval

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// eachRow calls use with every row of a JSON Lines file. Errors name the line and never quote it.
func eachRow[Row any](r io.Reader, use func(line int, row Row) error) error {
	lines, rows := bufio.NewReader(r), 0
	for number, last := 1, false; !last; number++ {
		line, err := lines.ReadBytes('\n')
		if last = errors.Is(err, io.EOF); err != nil && !last {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 {
			continue
		}
		if !utf8.Valid(line) { // encoding/json would change the text, and so its score
			return fmt.Errorf("line %d is not UTF-8; save the file as UTF-8", number)
		}
		var row Row
		if err := json.Unmarshal(line, &row); err != nil {
			if wrong := new(json.UnmarshalTypeError); errors.As(err, &wrong) && wrong.Field != "" {
				return fmt.Errorf("line %d: the field %q has the wrong type", number, strings.ToLower(wrong.Field))
			}
			return fmt.Errorf("line %d is not a JSON object; write one object on each line", number)
		}
		if err := use(number, row); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		rows++
	}
	if rows == 0 {
		return errors.New("the file has no rows; write one JSON object on each line")
	}
	return nil
}
