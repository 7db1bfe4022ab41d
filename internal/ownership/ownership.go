// Package ownership keeps each team's objects at a provider, such as files, batches and stored responses, from
// every other team. They all share the provider's key, so the provider cannot tell them apart.
//
// [Read] finds the objects that a request names, and [Owner.Check] refuses it unless they are the owner's.
// [Owner.Keep] claims what the answer says was made, and [Owner.Filter] takes others' entries out of a list.
package ownership

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/store"
)

var (
	// errNotYours is the same for another's object and for none, so that it reveals neither.
	errNotYours = refusal.New(http.StatusNotFound, "object_not_found",
		"this request names an object at the provider that you or your team did not make through sluice; to use an older one, add its id to the team's objects")
	errNoStore = refusal.New(http.StatusForbidden, "store_required",
		"this request uses objects that the provider keeps, such as files or stored responses; with teams, sluice needs store.url to know whose they are")
	errStoreDown = &refusal.Error{
		Status: http.StatusServiceUnavailable, Code: "store_unavailable", RetryAfter: 5 * time.Second,
		Message: "sluice's store is down, so it cannot check or record who owns objects at the provider",
	}
)

// An Owner is a team, or a client that has none.
type Owner struct {
	registry *Registry // nil without a store
	id       string
	granted  []string
}

// Owner returns the owner with an id. It also has the objects whose ids are granted. The Registry may be nil.
func (r *Registry) Owner(id string, granted []string) Owner { return Owner{r, id, granted} }

func (o Owner) isGranted(object string) bool {
	return slices.Contains(o.granted, object[strings.LastIndexByte(object, '/')+1:])
}

func (o Owner) owns(object string, claims map[string]store.Claim) bool {
	return claims[object].Owner == o.id || o.isGranted(object)
}

// claimsInFlight is how long another replica may take to store its claim on an answer that it has just given.
const claimsInFlight = 250 * time.Millisecond

// Check refuses a request unless all that it names is the owner's, and what it makes can be recorded. For
// a request that starts a batch, it returns the estimate that was kept with the batch's file.
func (o Owner) Check(ctx context.Context, u *Use) (dollars float64, err error) {
	named := slices.DeleteFunc(slices.Clone(u.named), o.isGranted)
	creates := u.makes != "" && u.isFreeForm
	switch {
	case len(named) == 0 && !creates && !u.IsList():
		return 0, nil
	case o.registry == nil:
		return 0, errNoStore
	case creates && !o.registry.isUp(ctx):
		return 0, errStoreDown
	}
	claims, err := o.registry.claims(ctx, named)
	if err == nil && len(claims) < len(named) {
		time.Sleep(claimsInFlight)
		claims, err = o.registry.claims(ctx, named)
	}
	if err != nil {
		return 0, err
	}
	for _, object := range named {
		if !o.owns(object, claims) {
			return 0, errNotYours
		}
		if u.RunsBatch() {
			dollars += claims[object].Dollars
		}
	}
	return dollars, nil
}

// answersLast is how long the claim on a model's answer is kept. Providers keep the answer itself for 30 days.
const answersLast = 90 * 24 * time.Hour

// Keep claims what a successful answer, or one event of it, says was made. dollars is the estimate for a batch's file.
// Only on a route that is about objects does it wait for the store.
func (o Owner) Keep(u *Use, answer []byte, dollars float64) {
	if o.registry == nil {
		return
	}
	objects := u.made(answer)
	if len(objects) == 0 {
		return
	}
	claims := make(map[string]store.Claim, len(objects))
	for _, object := range objects {
		claim := store.Claim{Owner: o.id, Dollars: dollars}
		if kind, _, _ := strings.Cut(object, "/"); kind == responses || kind == items || kind == "audio" {
			claim.Expires = time.Now().Add(answersLast)
		}
		claims[object] = claim
	}
	if isNew := o.registry.add(claims); isNew && u.isFreeForm {
		o.registry.flush()
	}
}
