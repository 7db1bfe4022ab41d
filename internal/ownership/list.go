package ownership

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// cursors are the parameters of a list that name one of its entries.
var cursors = []string{"after", "after_id", "before", "before_id", "ids", "ids[]"}

// How far a list is searched for the owner's next entry. Every provider allows pages of this size.
const maxPages, pageSize = 200, 100

var errNoList = refusal.New(http.StatusBadGateway, "ownership_unknown", "the provider answered with no list in which sluice can check each entry's owner")

// A Pager gets further pages of a list.
type Pager struct {
	// Query is the client's.
	Query url.Values
	// After is the provider's name for the parameter that continues a list.
	After string
	// Fetch returns the page for another query.
	Fetch func(url.Values) ([]byte, error)
}

// Filter leaves only the owner's entries in a page of a list. SDKs take an empty page
// for the end, so it reads on until there is an entry, or the list does end.
func (o Owner) Filter(ctx context.Context, u *Use, body []byte, pager Pager) ([]byte, error) {
	query := maps.Clone(pager.Query)
	for range maxPages {
		page, err := jsonscan.Parse(body)
		if err != nil || page.Get("data").Kind() != jsonscan.Array {
			return nil, errNoList
		}
		all := slices.Collect(page.Get("data").All())
		own, err := o.ownEntries(ctx, u.lists, all)
		if err != nil {
			return nil, err
		}
		if len(own) > 0 || !turnPage(query, page, all, pager.After) {
			limit, _ := strconv.Atoi(pager.Query.Get("limit")) // 0 if there is none
			return withEntries(body, page, own, limit)
		}
		if body, err = pager.Fetch(query); err != nil {
			return nil, err
		}
	}
	return nil, refusal.New(http.StatusBadGateway, "list_too_long", "none of the next %d pages of this list holds an entry of yours; narrow the list with a filter", maxPages)
}

func (o Owner) ownEntries(ctx context.Context, kind string, entries []jsonscan.Value) (own []jsonscan.Value, err error) {
	objects := make([]string, len(entries))
	for i, entry := range entries {
		objects[i] = kind + "/" + entry.Get("id").Str()
	}
	claims, err := o.registry.claims(ctx, objects)
	for i, object := range objects {
		if o.owns(object, claims) {
			own = append(own, entries[i])
		}
	}
	return own, err
}

// turnPage changes a query to ask for the page after this one, and reports whether there is one.
func turnPage(query url.Values, page jsonscan.Value, entries []jsonscan.Value, after string) bool {
	switch token := page.Get("next_page").Str(); {
	case token != "":
		query.Set("page", token)
	case !page.Get("has_more").True() || len(entries) == 0:
		return false
	case query.Has("before_id"):
		query.Set("before_id", entries[0].Get("id").Str())
	case query.Has("before") && !query.Has(after):
		query.Set("before", entries[0].Get("id").Str())
	default:
		query.Set(after, entries[len(entries)-1].Get("id").Str())
		query.Set("limit", strconv.Itoa(max(len(entries), pageSize)))
	}
	return true
}

// withEntries returns a page with other entries, at most limit of them unless that is 0.
func withEntries(body []byte, page jsonscan.Value, entries []jsonscan.Value, limit int) ([]byte, error) {
	var edits []jsonscan.Edit
	if more := page.Get("has_more"); limit > 0 && len(entries) > limit && more.Exists() {
		entries, edits = entries[:limit], append(edits, more.Replace("true"))
	}
	raw := make([]string, len(entries))
	for i, entry := range entries {
		raw[i] = entry.Raw()
	}
	edits = append(edits, page.Get("data").Replace("["+strings.Join(raw, ",")+"]"))
	for member, at := range map[string]int{"first_id": 0, "last_id": len(entries) - 1} {
		if old := page.Get(member); old.Exists() && len(entries) == 0 {
			edits = append(edits, old.Replace("null"))
		} else if old.Exists() {
			edits = append(edits, old.Replace(entries[at].Get("id").Raw()))
		}
	}
	return jsonscan.Splice(body, edits)
}
