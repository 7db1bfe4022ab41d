package dialect

import "github.com/sluice-proxy/sluice/internal/jsonscan"

// nameModel returns the edits that put a.Model into a whole answer, or into an event that names the model.
func (a *Answer) nameModel(root jsonscan.Value) (edits []jsonscan.Edit) {
	if a.Model == "" {
		return nil
	}
	for _, v := range [...]jsonscan.Value{root, root.Get("message"), root.Get("response")} {
		if v.Get("model").Exists() || v.Get("choices").Exists() {
			edits = append(edits, v.Set("model", jsonscan.Quote(a.Model)))
		}
	}
	return edits
}
