package main

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/sluice-proxy/sluice/presets"
)

func configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "config",
		Short:   "Check the configuration and print it as it takes effect, with secrets hidden",
		Example: "  sluice config --preset openai --config sluice.yaml",
		Args:    cobra.NoArgs,
	}
	flags := addConfigFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		e, err := flags.engine() // building it checks the patterns, expressions and files too
		if err != nil {
			return err
		}
		shown, err := e.Config.YAML()
		if err == nil {
			_, err = cmd.OutOrStdout().Write(shown)
		}
		return err
	}
	return cmd
}

func presetsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "presets [NAME]",
		Short: "List the presets, or print one; or print the guard, judge or detector prompt",
		Example: `  sluice presets
  sluice presets coding
  sluice presets guard > guard.md`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completePresets,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
				for _, p := range presets.List() {
					fmt.Fprintf(table, "%s\t%s\n", p.Name, p.Description)
				}
				return table.Flush()
			}
			content, err := presets.Get(args[0])
			if prompt := presets.Prompt(args[0]); prompt != "" {
				content, err = []byte(prompt+"\n"), nil
			}
			if err == nil {
				_, err = cmd.OutOrStdout().Write(content)
			}
			return err
		},
	}
}
