package fakecloud

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// chat writes the reply as a chat completion, or as its stream.
func (reply Reply) chat(r Request, stream, withUsage bool) []byte {
	head := fmt.Sprintf(`"id":"chatcmpl-%s","created":1,"model":%s`, rand.Text(), jsonscan.Quote(r.Get("model").Str))
	in, out := len(r.Body)/4, len(reply.Text)/4+1
	usage := fmt.Sprintf(`"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}`, in, out, in+out)
	finish := "stop"
	if len(reply.Calls) > 0 {
		finish = "tool_calls"
	}
	id := "call_" + rand.Text()
	var reasoning, signedCall, signedMessage string
	if reply.thinks {
		reasoning = r.reasoning()
	}
	if reply.thinks && len(reply.Calls) > 0 {
		signedCall, signedMessage = r.signatures(id + "0")
	}
	call := func(i int, arguments string) string {
		signature := signedCall
		signedCall = "" // only the first call is signed
		return fmt.Sprintf(`{"index":%d,"id":"%s%[1]d","type":"function","function":{"name":%[3]s,"arguments":%s}%s}`, i, id, jsonscan.Quote(reply.Calls[i].Name), jsonscan.Quote(arguments), signature)
	}

	if !stream {
		var calls []string
		for i, c := range reply.Calls {
			calls = append(calls, call(i, c.Arguments))
		}
		message := `"role":"assistant","content":` + r.content(reply.Text, reply.thinks) + reasoning + signedMessage
		if calls != nil {
			message += `,"tool_calls":[` + strings.Join(calls, ",") + `]`
		}
		return fmt.Appendf(nil, `{%s,"object":"chat.completion","choices":[{"index":0,"message":{%s},"finish_reason":%q}],%s}`, head, message, finish, usage)
	}

	var events []byte
	chunk := func(delta, finish string) {
		events = fmt.Appendf(events, "data: {%s,\"object\":\"chat.completion.chunk\",\"choices\":[{\"index\":0,\"delta\":{%s},\"finish_reason\":%s}]}\n\n", head, delta, finish)
	}
	size := cmp.Or(reply.Piece, 5)
	chunk(`"role":"assistant","content":`+r.content("", reply.thinks)+reasoning, "null")
	for piece := range slices.Chunk([]rune(reply.Text), size) {
		chunk(`"content":`+jsonscan.Quote(string(piece)), "null")
	}
	for i, c := range reply.Calls {
		chunk(`"tool_calls":[`+call(i, "")+`]`, "null")
		for piece := range slices.Chunk([]rune(c.Arguments), size) {
			chunk(fmt.Sprintf(`"tool_calls":[{"index":%d,"function":{"arguments":%s}}]`, i, jsonscan.Quote(string(piece))), "null")
		}
	}
	chunk(strings.TrimPrefix(signedMessage, ","), jsonscan.Quote(finish))
	if withUsage {
		events = fmt.Appendf(events, "data: {%s,\"object\":\"chat.completion.chunk\",\"choices\":[],%s}\n\n", head, usage)
	}
	return append(events, "data: [DONE]\n\n"...)
}
