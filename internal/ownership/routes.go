package ownership

import (
	"net/http"
	"slices"
	"strings"
)

// The kinds of object that have rules of their own. A kind is the path of its collection below /v1.
const (
	files     = "files"
	batches   = "batches"
	responses = "responses"
	items     = "items" // of a response or a conversation
	chats     = "chat/completions"
	uploads   = "uploads"
)

// collections are the paths at which a POST makes an object. What is below an object's
// path, such as a vector store's files, belongs to that object.
var collections = []string{
	files, uploads, batches, "messages/batches", "vector_stores", responses, "conversations", chats, "containers",
	"assistants", "threads", "fine_tuning/jobs", "evals", "skills", "videos", "videos/characters", "audio/voices", "audio/voice_consents",
	"agents", "agents/sessions", "agents/environments", "agents/environments/templates", "agents/automations", "chatkit/sessions", "chatkit/threads",
	"sessions", "environments", "deployments", "memory_stores", "vaults", "user_profiles",
}

// actions are the paths that look like an object's, and are none.
var actions = []string{
	"messages/count_tokens", "responses/compact", "responses/input_tokens", "threads/runs", "videos/edits", "videos/extensions",
	"audio/speech", "audio/transcriptions", "audio/translations", "images/generations", "images/edits", "images/variations",
	"fim/completions", "fine_tuning/alpha/graders/run", "fine_tuning/alpha/graders/validate", "sluice/check",
}

// readPath notes what a request's method and path do. A path that is unknown here is read
// as /v1/KIND/ID, so that a provider's new kind of object is closed until it is added above.
func (u *Use) readPath(method, path string) error {
	path = strings.Trim(strings.TrimPrefix(path, "/v1"), "/")
	segments := strings.Split(path, "/")
	// A provider may read these otherwise than sluice does, and so reach another object.
	if strings.ContainsAny(path, `\%;`) || slices.ContainsFunc(segments, func(s string) bool { return strings.Trim(s, ". ") == "" }) {
		return errNotYours
	}
	u.draws = method == http.MethodPost && (segments[0] == "images" || path == "videos")
	if slices.Contains(actions, path) && method == http.MethodPost || segments[0] == "models" && method == http.MethodGet {
		return nil
	}
	kind, rest := segments[0], segments[1:]
	for n := 2; n <= len(segments); n++ {
		if longer := strings.Join(segments[:n], "/"); slices.Contains(collections, longer) {
			kind, rest = longer, segments[n:]
		}
	}
	switch {
	case len(rest) > 0:
		u.name(kind, rest[0])
		last := rest[len(rest)-1]
		u.isDownload, u.listsItems = last == "content" || last == "results", last == "items" || last == "input_items"
	case method == http.MethodGet:
		u.lists = kind
	case method != http.MethodPost:
		return errNotYours
	case slices.Contains(collections, kind):
		u.makes = kind
	}
	return nil
}
