// Command sluice is an OpenAI-compatible proxy that keeps private text off the
// cloud and sends easy work to cheap models.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

func main() {
	if err := rootCommand().Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "sluice:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "sluice",
		Short: "An OpenAI-compatible proxy that keeps private text off the cloud and sends easy work to cheap models",
		Example: `  sluice demo                     see it work, with no key and nothing else installed
  sluice serve                    then set your app's base_url to http://127.0.0.1:8402/v1
  sluice check "Call Ana on +34 612 345 678"`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate("sluice {{.Version}}\n")
	root.AddCommand(
		serveCommand(),
		runCommand(),
		demoCommand(),
		checkCommand(),
		evalCommand(),
		tuneCommand(),
		reportCommand(),
		auditCommand(),
		memoryCommand(),
		doctorCommand(),
		configCommand(),
		keyCommand(),
		presetsCommand(),
		probeCommand(),
		versionCommand(),
	)
	root.InitDefaultCompletionCmd()
	for _, group := range root.Commands() {
		if !group.Runnable() { // cobra would answer a mistyped subcommand with help and success
			group.Args, group.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
	return root
}
