package governor

import (
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
)

// The rule reverse_shell.

var (
	// socketCode opens a connection.
	socketCode = shell.Pattern(`(?i)socket(?s:.*)(?:connect|accept)|socket(?:::inet|\.new|\.open)|fsockopen|net\.connect|require\(.(?:node:)?net.\)|tcpclient`)
	// spawnCode starts a shell, or joins its streams to a descriptor.
	spawnCode = shell.Pattern(`(?i)dup2|pty\.spawn|/bin/(?:ba|z)?sh\b|cmd\.exe|["'](?:ba)?sh(?: -i)?["']|io\.popen|fdopen|(?:popen|system|getoutput|check_output|run|exec)\(\w+\.recv`)
)

func (r *rater) reverseShell(c *shell.Command) bool {
	line := strings.ToLower(strings.Join(c.Args, " "))
	unknownProgram := c.Path == shell.Unknown
	switch {
	case c.Is("nc ncat netcat") && (c.Short("ec") || c.Has("--exec --sh-exec")):
		return !c.Short("z") && len(c.Operands("")) > 1
	case c.Name == "socat":
		return strings.Contains(line, "exec:") || strings.Contains(line, "system:")
	case connects(c): // sh -i | nc HOST 1
		return slices.ContainsFunc(c.Piped, func(from *shell.Command) bool { return from.RunsInput && from.Input == "" })
	case c.Is("new-object ztcp"):
		r.socketOpen = r.socketOpen || c.Name == "ztcp" || strings.Contains(line, "sockets.tcp")
	case c.Is(shell.Shells+" iex invoke-expression") && (c.File == "" || socketFile(c.File)), unknownProgram:
		onSocket := usesSocket(c) && (c.RunsInput || unknownProgram)
		return onSocket || r.socketOpen || slices.ContainsFunc(c.Runs, r.connection.of)
	}
	if strings.Contains(c.Code, "/inet/tcp/") { // awk's sockets
		return true
	}
	return (socketCode().MatchString(c.Code+" "+c.Name) || c.Has("-rsocket")) && spawnCode().MatchString(c.Code)
}

// connects reports whether a command joins its input and output to a remote host.
func connects(c *shell.Command) bool {
	return c.Is(sockets) || c.Name == "openssl" && c.Has("s_client")
}
