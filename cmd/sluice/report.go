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
		Short: "Sum up audit logs by day, client and model",
		Example: `  sluice report audit.jsonl
  zcat audit.jsonl.*.gz | sluice report --json - audit.jsonl`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) == 0 {
				return fmt.Errorf("name the file that audit.path is set to: %s audit.jsonl", cmd.CommandPath())
			}
			report := telemetry.NewReport()
			for _, name := range files {
				if err := readAudit(report, name, cmd.InOrStdin()); err != nil {
					return err
				}
			}
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(report)
			}
			_, err := fmt.Fprint(cmd.OutOrStdout(), report)
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the sums as JSON")
	return command
}

func readAudit(report *telemetry.Report, name string, log io.Reader) error {
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		log = file
	}
	if err := report.Read(log); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
