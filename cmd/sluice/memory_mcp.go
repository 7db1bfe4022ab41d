package main

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/sluice-proxy/sluice/internal/memory/mcpserver"
)

func mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "mcp", Short: "Serve a space's clean track as MCP tools, on standard input and output", Args: cobra.NoArgs,
		Example: `  claude mcp add memory -- sluice memory mcp --config /etc/sluice.yaml --space work`,
	}
	return inSpace(cmd, func(s openSpace, _ []string) error {
		return mcpserver.New(s.Space, s.newVault).Run(cmd.Context(), &mcp.StdioTransport{})
	})
}
