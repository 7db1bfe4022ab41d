package proxy

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/memory"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/upstream"
)

// This file connects requests to long-term memory.

const spaceHeader = "X-Sluice-Memory"

// openLibrary starts memory once a configuration turns it on. It then runs to the
// end, since answers that drew on S3 records stay private when it is turned off.
func (s *Server) openLibrary(next *snapshot) {
	if s.library == nil && s.store != nil && next.Config.Memory.Enabled {
		s.library = memory.NewLibrary(s.store, s.log)
		s.library.Start(func(team string) (memory.Tools, bool) {
			if e := cmp.Or(s.current.Load(), next).Team(team); e != nil {
				return e.MemoryTools(engine.Reader{}), true
			}
			return memory.Tools{}, false
		})
	}
	next.library = s.library
}

// spaceName returns the name of the space that the request uses, or "" if it uses none.
func (x *exchange) spaceName() (string, error) {
	name := strings.TrimSpace(x.r.Header.Get(spaceHeader))
	if who := x.caller.who; who != nil {
		name = cmp.Or(name, who.MemorySpace, x.snapshot.Config.Teams[who.Team].MemorySpace)
	}
	if name == "" || strings.EqualFold(name, "off") || !x.Config.Memory.Enabled {
		return "", nil
	}
	name, err := config.SpaceName(name)
	if err != nil {
		return "", refusal.BadRequest("invalid_header", "%s: %v", spaceHeader, err)
	}
	return name, nil
}

// space returns the caller's space of a name, for an end user. model is the one that the request names, if any.
func (x *exchange) space(name, user, model string) *memory.Space {
	at := memory.Address{Name: name, User: user}
	if who := x.caller.who; who != nil {
		at.Team, at.Client = who.Team, who.MemoryOwner
	}
	return x.library.Open(at, x.MemoryTools(engine.Reader{Client: x.caller.Name, Model: strings.Clone(model), Header: publicHeaders(x.r.Header)}))
}

// useMemory gives the caller its space. Only a request for an answer in a conversation recalls and is remembered.
// Any other, such as a count of tokens, gets a space without a name, which still keeps private answers off the cloud.
func (x *exchange) useMemory(req *dialect.Request) (err error) {
	if x.library == nil {
		return nil
	}
	name := ""
	if req.Dialect.Converses() && x.r.URL.Path == req.Dialect.Path {
		name, err = x.spaceName()
	}
	x.caller.Memory = x.space(name, endUser(req.Root), req.Model)
	return err
}

// endUser returns all the ways in which a request names its end user, since any one of them may be the same for everyone.
func endUser(body jsonscan.Value) string {
	var names []string
	for _, v := range []jsonscan.Value{body.Get("user"), body.Get("safety_identifier"), body.Get("metadata").Get("user_id")} {
		name := strings.TrimSpace(v.Str())
		if v.Exists() && v.Kind() != jsonscan.String {
			name = v.Raw()
		}
		// Claude Code adds its session's id, with which every conversation would have a memory of its own.
		if device := gjson.Get(name, "device_id").Str; device != "" && gjson.Get(name, "session_id").Exists() {
			name = device
		} else if device, _, ok := strings.Cut(name, "_account_"); ok && strings.HasPrefix(name, "user_") && strings.Contains(name, "_session_") {
			name = strings.TrimPrefix(device, "user_")
		}
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Clone(strings.ReplaceAll(strings.Join(names, " "), "\x00", `\0`))
}

// remember captures a turn that a model has taken. The function that it returns captures the answer, once the client has it.
func (x *exchange) remember(job *engine.Job, reply *upstream.Reply, answer *dialect.Answer) (done func()) {
	if !job.UsesMemory() || reply.Status >= http.StatusMultipleChoices {
		return func() {}
	}
	x.setCount("X-Sluice-Recalled", job.Recalled())
	capture := job.Capture(reply.Target, answer)
	if capture == nil {
		return func() {}
	}
	x.listener = x.dialect.NewListener(reply.Form == upstream.Events)
	return func() {
		texts, calls := x.listener.Heard()
		capture(memory.Reply{Texts: texts, Calls: calls, Final: len(calls) == 0 && x.record.Error == ""})
	}
}
