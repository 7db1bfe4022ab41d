package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// allow adds a value to privacy.allow. For a team it adds to that team's own list, so that no other team's rules loosen.
func (d *Dashboard) allow(r *http.Request) (any, error) {
	body, err := readText(r)
	if err != nil {
		return nil, err
	}
	value := strings.TrimSpace(*body.Text)
	if value == "" || strings.Contains(value, "*") {
		return nil, refusal.BadRequest("invalid_request", "only an exact value can be allowed here; * would match other values too")
	}
	d.editing.Lock()
	defer d.editing.Unlock()
	e, team, err := d.engineFor(body.Team)
	if err != nil {
		return nil, err
	}
	path := []string{"privacy", "allow"}
	if team != "" {
		path = slices.Concat([]string{"teams", team}, path)
	}
	done := map[string]string{"key": strings.Join(path, "."), "file": d.file}
	if slices.Contains(e.Config.Privacy.Allow, value) {
		return done, nil
	}
	file, err := d.readFile()
	if err != nil {
		return nil, refusal.New(http.StatusConflict, "read_only", "%v", err)
	}
	next, err := file.withListItem(path, value, e.Config.Privacy.Allow)
	if err == nil {
		err = d.checkAllowed(next, team, value)
	}
	if err != nil {
		return nil, refusal.New(http.StatusUnprocessableEntity, "invalid_config", "%s was not changed: %v", done["key"], err)
	}
	return done, d.apply(overwrite(d.file, []byte(next)))
}

// checkAllowed makes sure that the proxy would run with a config file, and would then allow the value.
func (d *Dashboard) checkAllowed(file document, team, value string) error {
	if err := d.proxy.Try([]byte(file)); err != nil {
		return err
	}
	sources := d.proxy.Sources()
	sources.Content = []byte(file)
	c, err := config.Load(sources)
	if err != nil || slices.Contains(c.ForTeam(team).Privacy.Allow, value) {
		return err
	}
	for _, override := range sources.Overrides(sources.Content) {
		if strings.HasSuffix(override.Key, "privacy.allow") {
			return fmt.Errorf("%s overrides the file; add the value there", override.By)
		}
	}
	return errors.New("the value would have no effect; add it to the file yourself")
}
