package ownership

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect"
	responsesapi "github.com/sluice-proxy/sluice/internal/dialect/responses"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// products are the members of an answer that name something which the provider made along the way, with its kind.
var products = map[string]string{
	"output_file_id": files, "error_file_id": files, "result_files": files, "thread_id": "threads",
	"container": "containers", "container_id": "containers", "audio": "audio", "fine_tuned_model": "models",
}

// selfDescribed are the values of "object" by which an answer says what it is, on a path that does not.
var selfDescribed = map[string]string{"file": files, "thread": "threads", "video": "videos"}

// made returns the objects in an answer, or in one event of it, that belong to whoever asked.
func (u *Use) made(data []byte) (objects []string) {
	if u.isDownload || !u.mayHaveMade(data) {
		return nil
	}
	root, _ := jsonscan.ParseLenient(data) // anything else has no members
	add := func(kind string, v jsonscan.Value) {
		id := v.Str() + v.Get("id").Str()
		if kind != "" && id != "" && !strings.HasPrefix(id, responsesapi.IDPrefix) && !strings.HasPrefix(id, dialect.OwnReasoningPrefix) {
			objects = append(objects, kind+"/"+id)
		}
	}
	add(u.makes, root)
	add(u.makes, root.Get("response"))
	for _, v := range [...]jsonscan.Value{root, root.Get("file")} {
		add(selfDescribed[v.Get("object").Str()], v)
	}

	var walk func(v jsonscan.Value, name string)
	walk = func(v jsonscan.Value, name string) {
		if name != "audio" || v.Kind() == jsonscan.Object { // a text under that name is the sound itself
			add(products[name], v)
		}
		isItem := v.Kind() == jsonscan.Object && (name == "output" || name == "item" || name == "data" && u.listsItems)
		if isItem && (u.makes != "" || u.isFreeForm || isItemReference(v)) {
			add(items, v)
		}
		// A citation's file_id is of a file that was there before.
		if kind := v.Get("type").Str(); strings.HasSuffix(kind, "_output") || kind == "container_file_citation" || kind == "file_path" || name == "file_path" || name == "image_file" {
			add(files, v.Get("file_id"))
		}
		for child := range v.All() {
			if key := child.Key(); v.Kind() == jsonscan.Array {
				walk(child, name)
			} else if !isData(child, v) && key != "tools" && key != "prompt" { // those repeat the request
				walk(child, key)
			}
		}
	}
	walk(root, "")
	return objects
}

// mayHaveMade spares most events of a stream their parsing.
func (u *Use) mayHaveMade(data []byte) bool {
	has := func(text string) bool { return bytes.Contains(data, []byte(text)) }
	return (u.makes != "" || u.isFreeForm) && has(`"id"`) || slices.ContainsFunc([]string{`"container`, `"file_id"`, `"audio"`, `"reasoning"`}, has)
}
