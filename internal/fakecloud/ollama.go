package fakecloud

import (
	"fmt"
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// ollama writes the reply as Ollama's /api/chat does. One line serves as a stream too.
func (reply Reply) ollama(r Request) string {
	calls := make([]string, len(reply.Calls))
	for i, c := range reply.Calls {
		calls[i] = fmt.Sprintf(`{"function":{"name":%s,"arguments":%s}}`, jsonscan.Quote(c.Name), c.Arguments)
	}
	return fmt.Sprintf(`{"model":%s,"message":{"role":"assistant","content":%s,"tool_calls":[%s]},"done":true,"done_reason":"stop","prompt_eval_count":%d,"eval_count":1}`+"\n",
		jsonscan.Quote(r.Get("model").Str), jsonscan.Quote(reply.Text), strings.Join(calls, ","), len(r.Body)/4)
}
