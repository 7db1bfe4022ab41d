package translate

import (
	"cmp"

	"github.com/tidwall/gjson"
)

const (
	samplingFields = "temperature top_p top_k min_p seed presence_penalty frequency_penalty"
	// openAIHints are the top-level fields of OpenAI's APIs that cannot change what an answer means.
	openAIHints = "user safety_identifier metadata store service_tier stream_options " +
		"prompt_cache_key prompt_cache_retention prompt_cache_options"
)

// readSettings reads the sampling parameters, and refuses each top-level field that asks for something and is not
// among the known ones, which are separated by spaces.
func (r *request) readSettings(root gjson.Result, known string) {
	r.sampling = map[string]gjson.Result{}
	for key, v := range root.ForEach {
		switch name := key.Str; {
		case name == "web_search_options" && present(v), name == "logprobs" && v.Type == gjson.Number:
			r.refuse(name, fixRemove) // these ask for something even when empty or zero
		case hasWord(samplingFields, name) && present(v):
			r.sampling[name] = v
		case name == "model" || name == "stream" || hasWord(known, name) || asksNothing(v):
		case name == "n" || name == "best_of":
			if v.Num != 1 {
				r.refuse(name, "ask for one answer in each request")
			}
		case hasWord("previous_response_id conversation prompt", name):
			r.refuse(name, fixHistory)
		case name == "functions" || name == "function_call":
			r.refuse(name, "use tools and tool_choice")
		default:
			r.refuse("the field "+label(name), fixRemove)
		}
	}
}

func (r *request) readStop(v gjson.Result) {
	for _, s := range v.Array() {
		if s.Str != "" {
			r.stop = append(r.stop, s.Str)
		}
	}
}

type outputFormat struct {
	json   bool
	name   string
	schema gjson.Result // absent for any JSON object
	strict bool
}

// readFormat reads an output format; spec is the object that holds its schema.
func (r *request) readFormat(path string, v, spec gjson.Result) {
	switch v.Get("type").Str {
	case "", "text":
	case "json_object":
		r.format.json = true
	case "json_schema":
		r.format = outputFormat{true, cmp.Or(spec.Get("name").Str, "answer"), spec.Get("schema"), spec.Get("strict").Bool()}
	default:
		r.refuseType(path, v, "use text, json_object or json_schema")
	}
}

// instruction asks for the format in words.
func (f outputFormat) instruction() string {
	if !present(f.schema) {
		return "Answer with one JSON object and nothing else: no prose and no code fence."
	}
	return "Answer with JSON and nothing else: no prose and no code fence. It must match this schema: " + f.schema.Raw
}

// commonEffort brings an effort into the range that every reasoning model accepts.
func commonEffort(effort string) string {
	switch effort {
	case "minimal":
		return "low"
	case "", "none", "low", "medium":
		return effort
	}
	return "high"
}
