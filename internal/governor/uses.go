package governor

import (
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
	"github.com/sluice-proxy/sluice/router"
)

// A use is a path that a call works on.
type use struct {
	path  string // as shell.Resolve spells it
	shown bool   // its content can be in the output
	tree  bool   // and so can that of the files below it
}

var (
	// pathKey is the name of an argument that holds a path.
	pathKey  = shell.Pattern(`(?:path|file|filename|dir|directory|folder|uri|url|glob)s?$|^(?:source|src|target|destination|location|include|cwd)$`)
	pathLike = shell.Pattern(`[^\s"'\x60();|&<>=,]+`)
)

// uses returns the paths that a call works on.
func uses(budget *shell.Budget, call router.Call) []use {
	args := parseArguments(call.Arguments)
	var out []use
	complete := true
	for _, script := range scripts(budget, call, args) {
		out = append(out, scriptUses(script)...)
		complete = complete && script.Complete
	}
	if !complete {
		out = append(out, mentionedPaths(strings.Join(args.all(commandKeys+" "+inputKeys), " "))...)
	}
	shown := !named(call.Name, "write create delete remove move rename copy list ls glob stat info mkdir append tree") &&
		args.first("command") != "create" && args.first("outputmode") != "files_with_matches"
	base := shell.Resolve(".", args.first(dirKeys))
	for _, f := range args {
		if !holdsPaths(call.Name, f.key) {
			continue
		}
		for _, value := range f.values {
			remote := strings.Contains(value, "://") && !strings.HasPrefix(strings.ToLower(value), "file:")
			if remote || strings.Contains(value, "\n") {
				continue
			}
			if len(base) > 256 && !budget.Spend(len(base)) {
				base = shell.Unknown // the folder itself is still among the uses
			}
			u := use{path: shell.Resolve(base, strings.TrimSpace(value)), shown: shown, tree: true}
			if shell.Among(f.key, dirKeys) {
				u.path, u.shown = shell.Resolve(".", value), named(call.Name, "grep search")
			}
			out = append(out, u)
		}
	}
	return out
}

// mentionedPaths treats every word as a file that is shown. It is the safe reading of a script that could not be parsed in full.
func mentionedPaths(script string) (out []use) {
	for _, p := range pathLike().FindAllString(script, -1) {
		out = append(out, use{shell.Resolve(".", p), true, true})
	}
	return out
}

// holdsPaths reports whether a tool's argument names files.
func holdsPaths(tool, key string) bool {
	switch key {
	case "input":
		return !shellName(tool) && !codeName(tool)
	case "pattern":
		return named(tool, "glob")
	case "name":
		return named(tool, "file")
	}
	return pathKey().MatchString(key) && !strings.HasPrefix(key, "exclude")
}

// scriptUses returns the paths that a script works on, following their content through pipes and copies.
func scriptUses(script *shell.Script) []use {
	var out []use
	// Output reaches the result unless it is captured, and then only if something prints it.
	printed, consumed := map[*shell.Command]bool{}, map[*shell.Command]bool{}
	dumpsEnv := false
	for _, c := range script.Commands {
		dumpsEnv = dumpsEnv || showsEnvironment(c) || c.Name == "printenv"
		toFile := redirected(c)
		prints := c.Is(textOnlyCommands+" "+printers) && !c.Is("eval export") && !toFile
		consumes := toFile || c.Is("wc pbcopy sha256sum md5sum ssh-add")
		for _, from := range c.Subs {
			printed[from] = printed[from] || prints
		}
		for _, from := range c.Piped {
			consumed[from] = consumed[from] || consumes
		}
	}
	const maxCarried = 64
	copies := map[string][]use{}         // the files that a written file was made of
	passed := map[*shell.Command][]use{} // the files that are in a command's output
	for _, c := range script.Commands {
		used := commandUses(c)
		for _, u := range used {
			if originals := copies[u.path]; len(originals) > 0 && c.Spend(8*len(originals)) {
				used = append(used, reuse(originals, u.shown)...)
			}
		}
		carried := slices.Clip(used)
		for _, from := range c.Piped {
			if len(carried) < maxCarried {
				carried = append(carried, passed[from]...)
			}
		}
		carried = carried[:min(len(carried), maxCarried)]
		passed[c] = slices.DeleteFunc(slices.Clone(carried), func(u use) bool { return !u.shown })
		for _, target := range outputs(c) {
			copies[target] = carried
		}
		quiet := (c.Captured && !printed[c] && !dumpsEnv) || consumed[c] || redirected(c)
		for _, u := range used {
			u.shown = u.shown && !quiet || dumpsEnv && c.Is("source .")
			out = append(out, u)
		}
	}
	return out
}

// reuse returns the files that a copy was made of, as used through that copy.
func reuse(originals []use, shown bool) []use {
	out := slices.Clone(originals)
	for i := range out {
		out[i].shown = shown
	}
	return out
}
