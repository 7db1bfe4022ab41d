package governor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/wildcard"
	"github.com/sluice-proxy/sluice/router"
)

// mcpName returns the full name of the MCP tool that a call uses, or "" if it uses none. Its server could be anywhere.
//
// Claude Code and Codex name such a tool mcp__crm__lookup, Cursor and Gemini CLI mcp_crm_lookup, and older agents
// crm__lookup. Cursor and Cline also have one tool, such as use_mcp_tool, whose arguments name the server and the tool.
func mcpName(name string, args arguments) string {
	lower := strings.ToLower(name)
	if strings.HasPrefix(lower, "mcp") || strings.Contains(strings.Trim(lower, "_"), "__") {
		return name
	}
	if !named(name, "mcp") && !strings.Contains(name, "MCP") {
		return ""
	}
	// An argument for the tool itself may have one of these names too, and must not pass for the server's.
	if servers, tools := args.all("server servername"), args.all("tool toolname"); len(servers) == 1 && len(tools) <= 1 {
		return "mcp__" + servers[0] + "__" + cmp.Or(strings.Join(tools, ""), name)
	}
	return name
}

// toolAllowed reports whether a pattern names the tool or, as mcp__crm does, its server.
func toolAllowed(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = strings.TrimSpace(pattern)
		return wildcard.Match(pattern, name) || strings.Count(pattern, "__") == 1 && wildcard.Match(pattern+"__*", name)
	})
}

// hidesTools reports whether a program may call tools that innerCalls cannot see, as tools[name](…) and const {…} = tools do.
func hidesTools(ctx context.Context, call router.Call) bool {
	if call.Name != "exec" || !strings.Contains(call.Arguments, "tools") || isJSON(call.Arguments) {
		return false
	}
	tokens := jsTokens(ctx, call.Arguments)
	for i, token := range tokens {
		if token == "tools" && !startsCall(tokens[i:]) && (i == 0 || tokens[i-1] != ".") {
			return true
		}
	}
	return false
}
