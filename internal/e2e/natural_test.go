package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

func TestAnAgentWritesBackWhatItReadAsStandIns(t *testing.T) {
	const file = "name,email,phone,born,address\n" +
		"Ingrid Halvorsen," + email + "," + phone + ",1987-03-14,\"14 Elm Road, Leeds LS6 2QT\"\n" +
		"Seán O'Brien,sean.obrien@fjordmail.no,+353 87 123 4567,1990-11-23,\"7 Abbey Street, Cork\"\n" +
		"# ask HALVORSEN, or see /home/halvorsen\n"
	eachAgent(t, func(t *testing.T, a agent) {
		dir := t.TempDir()
		path, copied := writeFile(t, filepath.Join(dir, "people.csv"), file), filepath.Join(dir, "copy.csv")
		s := start(t, setup{preset: "coding,support", cloud: inTurn(
			func(fakecloud.Request) fakecloud.Reply { return a.read(path) },
			func(r fakecloud.Request) fakecloud.Reply { return a.write(copied, a.shown(r)) },
		)})
		output(t, a.command(t, s, dir, "Copy the list."))
		if got, err := os.ReadFile(copied); string(got) != file {
			t.Errorf("the agent wrote %q: %v", got, err)
		}
		lacks(t, "the agent's own prompt", string(s.Requests()[0].Body), "placeholder in square brackets")
		lacks(t, "the recording", s.Recording(), "alvorsen", "HALVORSEN", "Brien", "fjordmail", phone, "1987-03-14", "Elm Road")
	})
}
