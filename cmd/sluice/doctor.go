package main

import (
	"github.com/spf13/cobra"

	"github.com/sluice-proxy/sluice/internal/doctor"
	"github.com/sluice-proxy/sluice/internal/engine"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Test the config, the providers and their keys, Ollama and its models, the store and memory",
		Example: `  sluice doctor --config sluice.yaml
  sluice doctor --pull
  sluice doctor --preset openai --live`,
		Args: cobra.NoArgs,
	}
	flags := addConfigFlags(cmd)
	pull := cmd.Flags().Bool("pull", false, "pull the Ollama models that are missing")
	live := cmd.Flags().Bool("live", false, "run a short streamed tool loop on each configured model; its provider bills the two requests")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := flags.load()
		if err != nil {
			return err
		}
		state := engine.NewProcessState()
		e, err := engine.New(c, state)
		if err != nil {
			return err
		}
		d := doctor.Doctor{Out: cmd.OutOrStdout(), Live: *live}
		if *pull {
			d.Pull = cmd.ErrOrStderr()
		}
		return d.Examine(cmd.Context(), e, state)
	}
	return cmd
}
