package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/sluice-proxy/sluice/internal/telemetry"
)

func reportCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "report FILE...",
		Short: "Sum up audit logs by day, team, client and model",
		Example: `  sluice report audit.jsonl
  sluice report --json audit.jsonl*`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) == 0 {
				return fmt.Errorf("name the file that audit.path is set to: %s audit.jsonl", cmd.CommandPath())
			}
			report := telemetry.NewReport()
			err := eachFile(files, cmd.InOrStdin(), func(name string, log io.Reader) error {
				if err := report.Read(log); err != nil {
					return fmt.Errorf("%s: %w", name, err)
				}
				return nil
			})
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(report)
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), report)
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the sums as JSON")
	return command
}

// eachFile opens the named files in turn, until read fails. The name - stands for standard input.
func eachFile(names []string, stdin io.Reader, read func(name string, content io.Reader) error) error {
	for _, name := range names {
		file := io.NopCloser(stdin)
		if name != "-" {
			var err error
			if file, err = os.Open(name); err != nil {
				return err
			}
		}
		err := read(name, file)
		if file.Close(); err != nil {
			return err
		}
	}
	return nil
}
