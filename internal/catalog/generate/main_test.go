package main

import (
	"strings"
	"testing"
	"time"
)

func TestRowsHoldPricesQuirksAndDates(t *testing.T) {
	const openai = `"litellm_provider":"openai","mode":"chat","input_cost_per_token":1e-6`
	table, err := generate([]byte(`{
		"gpt-7": {`+openai+`,"supports_reasoning":true,"supports_none_reasoning_effort":true,"deprecation_date":"2031-01-01"},
		"gpt-7-2030-01-01": {`+openai+`,"deprecation_date":"2031-01-01"},
		"gpt-2": {`+openai+`,"deprecation_date":"2020-01-01"},
		"claude-opus-5-6": {"litellm_provider":"anthropic","input_cost_per_token":3e-6,"cache_creation_input_token_cost_above_1hr":6e-6}}`),
		time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC))
	if err != nil {
		t.Fatal(err)
	}
	for part, want := range map[string]bool{
		"\tnone,low,medium,high\tthinks,tools-need-responses\t2031-01-01\n": true,
		"anthropic/claude-opus-5-6\t3\t":                                    true,
		"gpt-7-2030":                                                        false,
		"gpt-2":                                                             false,
	} {
		if strings.Contains(table, part) != want {
			t.Errorf("%q, want %v, in:\n%s", part, want, table)
		}
	}
}
