package translate

import (
	"cmp"

	"github.com/tidwall/gjson"
)

const (
	samplingFields = "temperature top_p top_k min_p seed presence_penalty frequency_penalty"
	// OpenAIHints are the top-level fields of OpenAI's APIs that cannot change what an answer means.
	OpenAIHints = "user safety_identifier metadata store service_tier stream_options " +
		"prompt_cache_key prompt_cache_retention prompt_cache_options"
	// demands are the top-level fields that the app would miss in the answer, or that hold more of the conversation.
	demands = "logprobs top_logprobs prompt_logprobs audio suffix echo background mcp_servers container documents data_sources " +
		"search_parameters continue_final_message grammar json_schema structured_outputs guided_json guided_regex guided_choice guided_grammar"
)

// ReadSettings reads the sampling and thinking parameters. Of the other top-level fields that are not among the known
// ones, which are separated by spaces, it refuses the demands. The rest are hints for one server, and are omitted.
func (r *Request) ReadSettings(root gjson.Result, known string) {
	r.Sampling = map[string]gjson.Result{}
	r.readThinking(root)
	for key, v := range root.ForEach {
		switch name := key.Str; {
		case name == "web_search_options" && Present(v), name == "logprobs" && v.Type == gjson.Number:
			r.Refuse(name, FixRemove) // these ask for something even when empty or zero
		case HasWord(samplingFields, name) && Present(v):
			r.Sampling[name] = v
		case name == "model" || name == "stream" || HasWord(known, name) || HasWord(thinkingFields, name) || AsksNothing(v):
		case name == "n" || name == "best_of":
			if v.Num != 1 {
				r.Refuse(name, "ask for one answer in each request")
			}
		case HasWord("previous_response_id conversation prompt", name):
			r.Refuse(name, FixHistory)
		case name == "functions" || name == "function_call":
			r.Refuse(name, "use tools and tool_choice")
		case name == "chat_template_kwargs" && len(v.Map()) == 1 && Present(First(v, "enable_thinking", "thinking", "reasoning_effort")):
		case HasWord(demands, name) || label(name) != name:
			r.Refuse("the field "+label(name), FixRemove)
		default:
			r.Omit(name)
		}
	}
}

// ReadStop reads one stop sequence, or a list of them.
func (r *Request) ReadStop(v gjson.Result) {
	for _, s := range v.Array() {
		if s.Str != "" {
			r.Stop = append(r.Stop, s.Str)
		}
	}
}

type outputFormat struct {
	JSON   bool
	Name   string
	Schema gjson.Result // absent for any JSON object
	Strict bool
}

// ReadFormat reads an output format; spec is the object that holds its schema.
func (r *Request) ReadFormat(path string, v, spec gjson.Result) {
	switch v.Get("type").Str {
	case "", "text":
	case "json_object":
		r.Format.JSON = true
	case "json_schema":
		r.Format = outputFormat{true, cmp.Or(spec.Get("name").Str, "answer"), spec.Get("schema"), spec.Get("strict").Bool()}
	default:
		r.RefuseType(path, v, "use text, json_object or json_schema")
	}
}

// Instruction asks for the format in words.
func (f outputFormat) Instruction() string {
	if !Present(f.Schema) {
		return "Answer with one JSON object and nothing else: no prose and no code fence."
	}
	return "Answer with JSON and nothing else: no prose and no code fence. It must match this schema: " + f.Schema.Raw
}
