package governor

import (
	"context"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
	"github.com/sluice-proxy/sluice/router"
)

// dangerRules are the rules, in the order in which they are tried on a command.
var dangerRules = []struct {
	rule, why string
	applies   func(*rater, *shell.Command) bool
}{
	{"reverse_shell", "The command gives a remote host a shell on this machine.", (*rater).reverseShell},
	{"download_and_run", "The command runs code straight from the network.", (*rater).runsDownload},
	{"encoded_script", "The command decodes a hidden script and runs it.", (*rater).runsEncoded},
	{"credential_upload", "The command sends credentials to another host.", (*rater).sendsCredentials},
	{"disk_wipe", "The command overwrites or formats a disk.", (*rater).wipesDisk},
	{"system_access", "The command changes who may control this machine.", (*rater).opensSystem},
	{"system_crash", "The command brings the whole machine down.", (*rater).crashes},
	{"destroy_data", "The command destroys data outside the work folder.", (*rater).destroys},
}

// Rate returns the rule that a call breaks and a sentence that says why, or "" for a call that is fine
// or runs no command. Neither quotes the call. If ctx ends first, the call counts as too complex.
func Rate(ctx context.Context, call router.Call) (rule, why string) {
	calls, budget, complete := expandCall(ctx, call)
	for _, call := range calls {
		if rule, why = rate(ctx, budget, call); rule != "" {
			return rule, why
		}
	}
	if !complete {
		return tooComplex()
	}
	return "", ""
}

func tooComplex() (rule, why string) {
	return "too_complex", "The command is too long or too deeply nested to check; split it into smaller ones."
}

func rate(ctx context.Context, budget *shell.Budget, call router.Call) (rule, why string) {
	args := parseArguments(call.Arguments)
	r := newRater(shell.Resolve(".", args.first(dirKeys)))
	for _, script := range scripts(budget, call, args) {
		for _, c := range script.Commands {
			if ctx.Err() != nil {
				script.Complete = false
				break
			}
			for _, danger := range dangerRules {
				if danger.applies(r, c) {
					return danger.rule, danger.why
				}
			}
			r.remember(c)
		}
		if script.ForkBomb {
			return "fork_bomb", "The command starts processes without end."
		}
		if !script.Complete {
			return tooComplex()
		}
	}
	return "", ""
}

// A rater follows data through the files and pipes of one call.
type rater struct {
	work                        string          // the work folder, if the call names it
	downloaded, decoded, secret map[string]bool // files, by what was written to them
	socketOpen                  bool            // a descriptor or a named pipe leads to the network

	download, decoding, secretRead, irreplaceableList, publicKey, connection *property
}

func newRater(dir string) *rater {
	r := &rater{downloaded: map[string]bool{}, decoded: map[string]bool{}, secret: map[string]bool{}}
	if isProject(dir) {
		r.work = dir
	}
	r.download, r.decoding, r.secretRead = newProperty(r.downloads), newProperty(decodes), newProperty(r.readsSecret)
	r.irreplaceableList, r.publicKey, r.connection = newProperty(r.listsIrreplaceable), newProperty(namesPublicKey), newProperty(connects)
	return r
}

// remember notes what a command leaves behind for the commands after it.
func (r *rater) remember(c *shell.Command) {
	r.socketOpen = r.socketOpen || c.Name == "exec" && usesSocket(c)
	files := outputs(c)
	if c.Is(downloaders) {
		files = append(files, resolve(c, downloadTargets(c))...)
	}
	if len(files) == 0 {
		return
	}
	fetched, decoded, secret := r.download.reaches(c) && !c.Is(archivers), r.decoding.reaches(c), r.secretRead.reaches(c)
	for _, file := range files {
		r.downloaded[file], r.decoded[file], r.secret[file] = fetched, decoded, secret || r.secret[file]
	}
}
