package proxy_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/option"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

// objectsRig has the teams a and b, whose keys have their names. a2 is a's second key, and alone has no team.
func objectsRig(t *testing.T, teamA string) *rig {
	r := newRig(t, `
store: {url: "sqlite:sluice.db"}
teams: {a: {`+teamA+`}, b: {}}
auth: {keys: [{key: a, team: a}, {key: a2, team: a}, {key: b, team: b}, alone]}`)
	r.openai.Override, r.anthropic.Override = new(fakecloud.Objects).Serve, new(fakecloud.Objects).Serve
	return r
}

func (r *rig) sdk(key string) *openai.Client {
	return new(openai.NewClient(option.WithBaseURL(r.url+"/v1"), option.WithAPIKey(key), option.WithMaxRetries(0), option.WithUnsafeAllowHTTP()))
}

func (r *rig) uploadAs(key string, purpose openai.FilePurpose, content string) (string, error) {
	file, err := r.sdk(key).Files.New(r.t.Context(), openai.FileNewParams{File: strings.NewReader(content), Purpose: purpose})
	if err != nil {
		return "", err
	}
	return file.ID, nil
}

func (r *rig) make(key, collection string) string {
	r.t.Helper()
	resp := r.post("/v1/"+collection, obj{"model": "gpt-4o", "input": "Hello"}, as(key)...)
	if resp.StatusCode != http.StatusOK {
		r.t.Fatalf("making %s: %s", collection, resp.body)
	}
	return resp.get("id").Str
}

func TestOnlyItsOwnerCanNameAnObject(t *testing.T) {
	r := objectsRig(t, "")
	file, store, conversation := r.make("a", "files"), r.make("a", "vector_stores"), r.make("a", "conversations")
	answer := r.post("/v1/responses", obj{"model": "m", "input": "Hello"}, as("a")...)
	streamed := r.post("/v1/responses", obj{"model": "m", "input": "Hello", "stream": true}, as("a")...).events()
	batch := r.post("/v1/batches", obj{"input_file_id": file}, as("a")...).get("id").Str
	ids := strings.NewReplacer("$FILE", file, "$STORE", store, "$CONVERSATION", conversation, "$BATCH", batch,
		"$RESPONSE", answer.get("id").Str, "$ITEM", answer.get("output.0.id").Str,
		"$STREAMED_ITEM", streamed[len(streamed)-1].Get("response.output.0.id").Str, "$STREAMED", streamed[0].Get("response.id").Str,
		"$OUTPUT", r.do("GET", "/v1/batches/"+batch, "", as("a")...).get("output_file_id").Str)

	for _, request := range []string{
		"GET /v1/files/$FILE", "GET /v1/files/$FILE/content", "GET /v1/files/$OUTPUT/content", "GET /v1/files?after=$FILE",
		"POST /v1/batches/$BATCH/cancel", `POST /v1/batches {"input_file_id":"$FILE"}`,
		`POST /v1/vector_stores/$STORE/search {"query":"x"}`, `POST /v1/vector_stores {"file_ids":["$FILE"]}`,
		"GET /v1/conversations/$CONVERSATION/items", "GET /v1/responses/$RESPONSE", "GET /v1/responses/$STREAMED/input_items",
		`POST /v1/responses {"model":"m","input":"x","previous_response_id":"$RESPONSE"}`,
		`POST /v1/responses {"model":"m","input":"x","previous_respons\u0065_id":"$STREAMED"}`,
		`POST /v1/responses/compact {"model":"m","previous_response_id":"$RESPONSE"}`,
		`POST /v1/responses {"model":"m","input":"x","conversation":{"id":"$CONVERSATION"}}`,
		`POST /v1/responses {"model":"m","input":[{"type":"item_reference","id":"$ITEM"}]}`,
		`POST /v1/responses {"model":"m","input":[{"id":"$STREAMED_ITEM"}]}`,
		`POST /v1/conversations {"items":[{"type":"item_reference","id":"$ITEM"}]}`,
		`POST /v1/responses {"model":"m","input":"x","tools":[{"type":"file_search","vector_store_ids":["$STORE"]}]}`,
		`POST /v1/responses {"model":"m","input":"x","tools":[{"type":"code_interpreter","container":{"type":"auto","file_ids":["$FILE"]}}]}`,
		`POST /v1/responses {"model":"m","input":"x","prompt":{"id":"pmpt_1","variables":{"metadata":{"type":"input_file","file_id":"$FILE"}}}}`,
		`POST /v1/chat/completions {"model":"m","messages":[{"role":"user","content":[{"type":"file","file":{"file_id":"$FILE"}}]}]}`,
		`POST /v1/messages/count_tokens {"model":"m","messages":[{"role":"user","content":[{"type":"document","source":{"type":"file","file_id":"$FILE"}}]}]}`,
		`POST /v1/fine_tuning/jobs {"model":"m","training_file":"$FILE"}`, "POST /v1/images/edits images[][file_id]=$FILE",
		"DELETE /v1/files/$FILE",
	} {
		t.Run(request, func(t *testing.T) {
			parts := append(strings.SplitN(ids.Replace(request), " ", 3), "")
			heard := r.cloudSaw()
			equal(t, "another team", r.do(parts[0], parts[1], parts[2], as("b")...).get("error.code").Str, "object_not_found")
			equal(t, "the provider heard of it", r.cloudSaw() != heard, false)
			if resp := r.do(parts[0], parts[1], parts[2], as("a2")...); resp.StatusCode != http.StatusOK {
				t.Errorf("the owner's other key got %s", resp.body)
			}
		})
	}
	own := r.make("alone", "files")
	equal(t, "a key without a team", r.do("GET", "/v1/files/"+own, "", as("alone")...).StatusCode, http.StatusOK)
	for _, path := range []string{"/v1/files/", "/v1//files/", "/v1/files/./", "/v1/Files/", "/v1/files%2F", "/v1/organization/"} {
		equal(t, path, r.do("GET", path+own, "", as("b")...).StatusCode, http.StatusNotFound)
	}
	equal(t, "a fine-tuned model", r.do("DELETE", "/v1/models/ft:x", "", as("b")...).get("error.code").Str, "object_not_found")
	equal(t, "a body that is nearly JSON", r.post("/v1/batches", `{"input_file_id":"x","input_file_id":"`+own+`"}`, as("b")...).StatusCode, http.StatusBadRequest)
}

func TestAnAppsOwnDataNamesAndClaimsNothing(t *testing.T) {
	r := objectsRig(t, "objects: [file-granted]")
	call := obj{"type": "tool_use", "id": "toolu_1", "name": "open", "input": obj{"file_id": "drive-17"}}
	resp := r.post("/v1/messages", obj{
		"model": "m", "max_tokens": 9, "metadata": obj{"container": "web"},
		"tools":    list{obj{"name": "open", "input_schema": obj{"type": "object", "default": obj{"file_id": "x"}}}},
		"messages": list{user("Open it"), obj{"role": "assistant", "content": list{call}}, obj{"role": "user", "content": list{obj{"type": "tool_result", "tool_use_id": "toolu_1", "content": "ok"}}}},
	}, as("b")...)
	equal(t, resp.body, resp.StatusCode, http.StatusOK)
	if _, err := r.uploadAs("b", openai.FilePurposeAssistants, `{"file_id":"drive-17"}`); err != nil {
		t.Error(err)
	}
	r.post("/v1/vector_stores", obj{"metadata": obj{"output_file_id": "file-granted"}}, as("b")...)
	equal(t, "an id that the provider only repeated", r.do("GET", "/v1/files/file-granted", "", as("b")...).get("error.code").Str, "object_not_found")
	holds(t, r.do("GET", "/v1/files/file-granted", "", as("a")...).body, "No such object") // the provider's own answer
}

func TestWhatAModelMakesBelongsToItsCaller(t *testing.T) {
	r := objectsRig(t, "")
	r.anthropic.Override = raw(200, "application/json", fixed(`{"container":{"id":"container_1"},"content":[{"type":"bash_code_execution_tool_result",
		"content":{"content":[{"type":"bash_code_execution_output","file_id":"file_chart"}]}}]}`))
	ask := obj{"model": "m", "max_tokens": 9, "messages": list{user("Draw")}}
	r.post("/v1/messages", ask, as("a")...)
	ask["container"] = "container_1"
	for key, status := range map[string]int{"a": http.StatusOK, "b": http.StatusNotFound} {
		equal(t, key+"'s container", r.post("/v1/messages", ask, as(key)...).StatusCode, status)
		equal(t, key+"'s file", r.do("GET", "/v1/files/file_chart/content", "", append(as(key), "Anthropic-Version", "2023-06-01")...).StatusCode, status)
	}
}

func TestTheSDKsPageThroughOnlyTheirOwnObjects(t *testing.T) {
	r := objectsRig(t, "")
	var files, batches []string
	for i := range 130 {
		if isOwn := i < 3 || i == 110; isOwn {
			files, batches = append(files, r.make("a", "files")), append(batches, r.make("a", "messages/batches"))
		} else {
			r.make("b", "files")
			r.make("b", "messages/batches")
		}
	}
	var gotFiles, gotBatches []string
	filePages := r.sdk("a").Files.ListAutoPaging(t.Context(), openai.FileListParams{Limit: openai.Int(2)})
	for filePages.Next() {
		gotFiles = slices.Insert(gotFiles, 0, filePages.Current().ID)
	}
	equal(t, "files", fmt.Sprint(gotFiles, filePages.Err()), fmt.Sprint(files, nil))
	claude := anthropic.NewClient(anthropicoption.WithBaseURL(r.url), anthropicoption.WithAPIKey("a"))
	batchPages := claude.Messages.Batches.ListAutoPaging(t.Context(), anthropic.MessageBatchListParams{Limit: anthropic.Int(2)})
	for batchPages.Next() {
		gotBatches = slices.Insert(gotBatches, 0, batchPages.Current().ID)
	}
	equal(t, "batches", fmt.Sprint(gotBatches, batchPages.Err()), fmt.Sprint(batches, nil))

	lacks(t, r.do("GET", "/v1/files", "", as("alone")...).body, "file-", "true")
	equal(t, "a list that cannot be checked", r.do("GET", "/v1/novelties", "", as("a")...).get("error.code").Str, "ownership_unknown")
}

func TestABatchIsHeldToTheTeamsModelsObjectsAndBudget(t *testing.T) {
	r := objectsRig(t, "models: [gpt-4o], daily_budget: 0.01")
	line := func(model, more string) string {
		return `{"custom_id":"1","url":"/v1/responses","body":{"model":"` + model + `","input":"Hello","max_output_tokens":3000` + more + "}}\r\n"
	}
	for content, code := range map[string]string{
		line("gpt-4o", "") + line("gpt-4.1", ""):                             "model_not_allowed",
		line("gpt-4o", `,"conversation":"`+r.make("b", "conversations")+`"`): "object_not_found",
		line("gpt-4o", "") + "not JSON":                                      "ownership_unknown",
	} {
		_, err := r.uploadAs("a", openai.FilePurposeBatch, content)
		if refused, ok := errors.AsType[*openai.Error](err); !ok || refused.Code != code {
			t.Errorf("got %v, want %s", err, code)
		}
	}
	inline := obj{"requests": list{obj{"custom_id": "1", "params": obj{"model": "claude-haiku-4-5", "max_tokens": 9, "messages": list{user("Hello")}}}}}
	equal(t, "Anthropic's", r.post("/v1/messages/batches", inline, as("a")...).StatusCode, http.StatusForbidden)

	file, err := r.uploadAs("a", openai.FilePurposeBatch, line("gpt-4o", "")+"\n")
	equal(t, "upload", err, nil)
	equal(t, "first run", r.post("/v1/batches", obj{"input_file_id": file}, as("a")...).StatusCode, http.StatusOK)
	equal(t, "second run", r.post("/v1/batches", obj{"input_file_id": file}, as("a")...).get("error.code").Str, "budget_exceeded")
}

func TestABatchsResultsAreFetchedThroughSluice(t *testing.T) {
	const address = "https://api.anthropic.example/v1/messages/batches/msgbatch_1/results"
	const batch = `{"id":"msgbatch_1","results_url":"` + address + `"}`
	for yaml, want := range map[string]string{"auth: {keys: [client-key]}": "/v1/messages/batches/msgbatch_1/results", "": address} {
		r := newRig(t, yaml)
		r.anthropic.Override = raw(200, "application/json", fixed(batch))
		equal(t, "one batch", r.do("GET", "/v1/messages/batches/msgbatch_1", "").get("results_url").Str, want)
		r.anthropic.Override = raw(200, "application/json", fixed(`{"data":[{"id":"msgbatch_2","results_url":null},`+batch+`]}`))
		equal(t, "a list", r.do("GET", "/v1/messages/batches", "").get("data.#.results_url").Raw, `[null,"`+want+`"]`)
	}
}

func TestTeamsNeedAStoreForObjects(t *testing.T) {
	r := newRig(t, "teams: {a: {}}\nauth: {keys: [{key: client-key, team: a}]}")
	for _, resp := range []response{
		r.do("GET", "/v1/files", ""), r.do("GET", "/v1/files/file-1", ""), r.post("/v1/vector_stores", "{}"),
		r.post("/v1/responses", obj{"model": "m", "input": "Hello", "previous_response_id": "resp_1"}),
	} {
		equal(t, resp.Request.URL.Path, resp.get("error.code").Str, "store_required")
	}
	equal(t, "sent", r.cloudSaw(), "")
	equal(t, "an answer", r.post("/v1/responses", obj{"model": "m", "input": "Hello"}).StatusCode, http.StatusOK)
	equal(t, "without teams", newRig(t, "auth: {keys: [client-key]}").do("GET", "/v1/files/file-1", "").StatusCode, http.StatusOK)
}
