package main

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sluice-proxy/sluice/internal/check"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [TEXT]",
		Short: "Show what would happen to a text, a file or standard input; calls no cloud",
		Example: `  sluice check "Call Ana Ruiz on +34 612 345 678"
  sluice check --file payslip.pdf
  sluice check --preset coding < .env
  echo '{"id":"1","text":"hello"}' | sluice check --jsonl`,
	}
	flags := addConfigFlags(cmd)
	lines := cmd.Flags().Bool("jsonl", false, `read {"id","text"} lines from standard input, and write one JSON verdict for each`)
	file := cmd.Flags().String("file", "", "check this file as an attachment: PDF, Office, mail, zip, text or an image")
	team := cmd.Flags().String("team", "", "follow this team's rules")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		e, err := flags.teamEngine(*team)
		switch {
		case err != nil:
			return err
		case cmd.Flags().Changed("file") && (*lines || len(args) > 0):
			return errors.New("--file takes no text beside it; run: sluice check --file FILE")
		case cmd.Flags().Changed("file"):
			return check.File(cmd.Context(), cmd.OutOrStdout(), e, *file)
		case *lines && len(args) > 0:
			return errors.New("--jsonl reads standard input; run: sluice check --jsonl < FILE")
		case *lines:
			return check.Lines(cmd.Context(), cmd.OutOrStdout(), e, text(cmd.InOrStdin()))
		case len(args) > 0:
			return check.Text(cmd.Context(), cmd.OutOrStdout(), e, strings.Join(args, " "))
		}
		input, err := io.ReadAll(io.LimitReader(text(cmd.InOrStdin()), e.Config.Limits.MaxBodyBytes+1))
		if err != nil {
			return err
		}
		return check.Text(cmd.Context(), cmd.OutOrStdout(), e, string(input))
	}
	return cmd
}
