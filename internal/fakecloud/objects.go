package fakecloud

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Objects keeps files, batches, vector stores and conversations, for whoever asks, as a provider does
// for one key. Use its Serve as a Cloud's Override.
type Objects struct {
	mu   sync.Mutex
	made int
	kept map[string][]object // by collection, newest first
}

type object = map[string]any

var idPrefixes = map[string]string{"files": "file-", "batches": "batch_", "messages/batches": "msgbatch_", "vector_stores": "vs_", "conversations": "conv_"}

// Serve answers a request about objects, and reports whether it was one.
func (o *Objects) Serve(w http.ResponseWriter, r *http.Request, received Request) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	for collection := range idPrefixes {
		rest, ok := strings.CutPrefix(r.URL.Path, "/v1/"+collection)
		if !ok {
			continue
		}
		status, answer := o.answer(r, received, collection, strings.TrimPrefix(rest, "/"))
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(answer) // a client that has left needs no answer
		return true
	}
	return false
}

func (o *Objects) answer(r *http.Request, received Request, collection, rest string) (int, object) {
	id, _, _ := strings.Cut(rest, "/")
	at := o.find(collection, id)
	switch {
	case id == "" && r.Method == http.MethodGet:
		return o.list(r, collection)
	case id == "" && collection == "batches":
		input := received.Get("input_file_id").Str
		if o.find("files", input) < 0 {
			return failure(http.StatusBadRequest, "No such File object")
		}
		return http.StatusOK, o.add(collection, object{"input_file_id": input, "status": "validating"})
	case id == "":
		return http.StatusOK, o.add(collection, object{"metadata": received.Get("metadata").Value()})
	case at < 0:
		return failure(http.StatusNotFound, "No such object")
	case r.Method == http.MethodDelete:
		o.kept[collection] = slices.Delete(o.kept[collection], at, at+1)
		return http.StatusOK, object{"id": id, "deleted": true}
	}
	found := o.kept[collection][at]
	if found["status"] == "validating" { // a batch is done by the time that it is asked for
		found["status"], found["output_file_id"] = "completed", o.add("files", object{})["id"]
	}
	return http.StatusOK, found
}

func failure(status int, message string) (int, object) {
	return status, object{"error": object{"type": "invalid_request_error", "code": nil, "message": message}}
}

func (o *Objects) find(collection, id string) int {
	return slices.IndexFunc(o.kept[collection], func(kept object) bool { return kept["id"] == id })
}

func (o *Objects) add(collection string, made object) object {
	if o.made++; o.kept == nil {
		o.kept = map[string][]object{}
	}
	made["id"] = fmt.Sprint(idPrefixes[collection], o.made)
	o.kept[collection] = slices.Insert(o.kept[collection], 0, made)
	return made
}

func (o *Objects) list(r *http.Request, collection string) (int, object) {
	query, cursor := r.URL.Query(), "after"
	if r.Header.Get("Anthropic-Version") != "" {
		cursor = "after_id"
	}
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), "20"))
	from := o.find(collection, query.Get(cursor)) + 1
	if err != nil || limit < 1 || limit > 100 || from == 0 && query.Has(cursor) {
		return failure(http.StatusBadRequest, "Invalid limit or cursor")
	}
	rest := o.kept[collection][from:]
	data := append([]object{}, rest[:min(limit, len(rest))]...)
	page := object{"object": "list", "data": data, "has_more": len(rest) > limit, "first_id": nil, "last_id": nil}
	if len(data) > 0 {
		page["first_id"], page["last_id"] = data[0]["id"], data[len(data)-1]["id"]
	}
	return http.StatusOK, page
}
