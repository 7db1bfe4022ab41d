package fakecloud

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// The rules know models by their own patterns. Reading sluice's catalogue, they would share its mistakes.

// A rule returns a provider's complaint about a request, or "".
type rule func(Request) string

// rulesFor lists the rules of a provider's route.
func rulesFor(provider, path string) []rule {
	switch path {
	case "/v1/messages":
		return anthropicRules
	case "/v1/responses":
		return slices.Concat(openAIRules, responsesRules)
	case "/api/chat":
		return []rule{noBooleanSubschemas}
	case "/v1/chat/completions":
		return append([]rule{chatToolNames, chatCallsHaveResults}, chatRules[provider]...)
	}
	return nil
}

// provider returns the provider that the cloud plays for a request.
func (c *Cloud) provider(r Request) string {
	for _, guess := range [...][2]string{
		{`^(anthropic|deepseek|google|openai)/`, "openrouter"}, {`^deepseek-`, "deepseek"}, {`^gemini-`, "gemini"}, {`^(mi|magi|dev|code)stral-`, "mistral"},
	} {
		if c.Provider == "" && r.is(guess[0]) {
			return guess[1]
		}
	}
	return cmp.Or(c.Provider, "openai")
}

// complaint returns the first rule's complaint, and notes it.
func (c *Cloud) complaint(r Request) string {
	for _, check := range rulesFor(r.provider, r.Path) {
		if complaint := check(r); complaint != "" {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.rejections = append(c.rejections, fmt.Sprintf("%s %s: %s", r.Path, r.Get("model").Str, complaint))
			return complaint
		}
	}
	return ""
}

// Rejections returns why requests were refused so far. Failover would hide them from a test.
func (c *Cloud) Rejections() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.rejections)
}

var patterns sync.Map

func matches(pattern, text string) bool {
	compiled, ok := patterns.Load(pattern)
	if !ok {
		compiled, _ = patterns.LoadOrStore(pattern, regexp.MustCompile(pattern))
	}
	return compiled.(*regexp.Regexp).MatchString(text)
}

// is reports whether the request's model matches a pattern.
func (r Request) is(pattern string) bool { return matches(pattern, r.Get("model").Str) }

// when returns the complaint if the rule is broken.
func when(broken bool, format string, args ...any) string {
	if !broken {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// rejects is the rule of models that take none of some parameters, which spaces separate.
func rejects(models, parameters string) rule {
	return func(r Request) string {
		for name := range strings.FieldsSeq(parameters) {
			if r.is(models) && r.Get(name).Type != gjson.Null {
				return fmt.Sprintf("Unsupported parameter: '%s' is not supported with this model.", name)
			}
		}
		return ""
	}
}

func badName(names gjson.Result, longest int) string {
	for _, name := range names.Array() {
		if len(name.Str) > longest || !matches(`^[a-zA-Z0-9_-]+$`, name.Str) {
			return fmt.Sprintf("a tool's name must be up to %d letters, digits, underscores and dashes", longest)
		}
	}
	return ""
}

func combinatorAtTop(schemas gjson.Result) string {
	for _, schema := range schemas.Array() {
		if schema.Get("[anyOf,oneOf,allOf].0").Exists() {
			return "a tool's schema does not support oneOf, allOf, or anyOf at the top level"
		}
	}
	return ""
}

// pending holds the ids of the calls that await their results.
type pending []string

func (p *pending) add(ids gjson.Result) {
	for _, id := range ids.Array() {
		*p = append(*p, id.Str)
	}
}

// answer takes a result, and reports whether its call was there.
func (p *pending) answer(id string) bool {
	i := slices.Index(*p, id)
	if i >= 0 {
		*p = slices.Delete(*p, i, i+1)
	}
	return i >= 0
}
