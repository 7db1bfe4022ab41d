package memory

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/redact"
)

// Shown returns a record as its track's reader may see it. On the clean track, vault's markers
// replace its values, and the names that came with it are left out unless they are harmless.
func (v View) Shown(ctx context.Context, r Record, vault *redact.Vault) Record {
	if v.private {
		return r
	}
	shown := Record{ID: v.ShownID(ctx, r.ID), Kind: r.Kind, Time: r.Time, Level: r.Level, Text: vault.Redact(r.Text, r.Findings)}
	for _, id := range r.Sources {
		shown.Sources = append(shown.Sources, v.ShownID(ctx, id))
	}
	return shown
}

// Export writes the track as Markdown: the profile, the notes, and then the turns by day. Only the clean track needs a vault.
func (v View) Export(ctx context.Context, to io.Writer, vault *redact.Vault) error {
	records, err := v.before(ctx, Record{Time: endOfTime}, math.MaxInt32)
	if err != nil {
		return err
	}
	slices.Reverse(records)
	w := bufio.NewWriter(to)
	if v.private {
		fmt.Fprintf(w, "# Memory: %s\n\nThis file holds everything, private records too.\n", plain(v.Name))
	} else {
		fmt.Fprint(w, "# Memory\n\nPrivate records are left out of this file, and markers stand for personal values.\n")
	}
	heading := ""
	for _, kinds := range [][]string{{Profile}, {Note}, {Said, Answer}} {
		for _, r := range records {
			if !slices.Contains(kinds, r.Kind) {
				continue
			}
			r = v.Shown(ctx, r, vault)
			title, when := map[string]string{Profile: "Profile", Note: "Notes"}[r.Kind], r.Time.Format(time.DateOnly)
			if title == "" {
				title, when = when, r.Time.Format("15:04")+" "+r.Kind
			}
			if title != heading {
				heading = title
				fmt.Fprintf(w, "\n## %s\n", title)
			}
			fmt.Fprintf(w, "\n**%s** (%s, id %s)", when, r.Level, plain(r.ID))
			if isDistilled(r) {
				fmt.Fprintf(w, ", from %s", plain(strings.Join(r.Sources, ", ")))
			}
			fmt.Fprintf(w, "\n\n> %s\n", strings.ReplaceAll(plain(r.Text), "\n", "\n> "))
		}
	}
	return w.Flush()
}

// plain keeps a viewer from taking a text for HTML, or for a link or an image that it would fetch.
func plain(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", `\`, `\\`, "<", `\<`, "](", `]\(`, "![", `!\[`).Replace(strings.TrimSpace(text))
}
