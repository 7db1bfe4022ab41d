package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sluice-proxy/sluice/internal/audit"
	"github.com/sluice-proxy/sluice/internal/config"
)

func auditCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "audit", Short: "Check the audit log and the payloads that were kept"}
	cmd.AddCommand(auditVerifyCommand(), auditHashCommand())
	return cmd
}

func auditVerifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify FILE...",
		Short: "Check that no line was changed, removed or moved; give rotated files with the oldest first",
		Example: `  sluice audit verify --config sluice.yaml audit.jsonl
  sluice audit verify --config sluice.yaml audit.jsonl.2.gz audit.jsonl.1 audit.jsonl`,
	}
	flags := addConfigFlags(cmd)
	excerpt := cmd.Flags().Bool("excerpt", false, "accept a part of a log, which may lack its first and last lines")
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		if len(files) == 0 {
			return fmt.Errorf("name the file that audit.path is set to: %s audit.jsonl", cmd.CommandPath())
		}
		c, key, err := auditKey(flags)
		if err != nil {
			return err
		}
		v := &audit.Verifier{Key: key, Excerpt: *excerpt, Payloads: c.Audit.Payloads}
		v.Head, v.ToTheEnd = findHead(files, c.Audit.Path, key)
		if err := eachFile(files, cmd.InOrStdin(), v.Read); err != nil {
			return err
		}
		result, err := v.Finish()
		if err == nil {
			printVerified(cmd.OutOrStdout(), result)
		}
		return err
	}
	return cmd
}

func auditHashCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "hash FILE...",
		Short:   "Print the keyed hash of a body, to look for in the audit log",
		Example: `  grep "$(sluice audit hash --config sluice.yaml body.json)" audit.jsonl`,
		Args:    cobra.MinimumNArgs(1),
	}
	flags := addConfigFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		_, key, err := auditKey(flags)
		if err != nil {
			return err
		}
		return eachFile(files, cmd.InOrStdin(), func(_ string, content io.Reader) error {
			body, err := io.ReadAll(content)
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), key.HashBody(body))
			}
			return err
		})
	}
	return cmd
}

func auditKey(flags *configFlags) (*config.Config, *audit.Key, error) {
	c, err := flags.load()
	if err != nil {
		return nil, nil, err
	}
	secret, err := c.ExistingAuditKey()
	return c, audit.NewKey([]byte(secret)), err
}

// findHead looks beside the files, and then beside the configured log, of which they may be copies or rotated parts.
// A head beside one of the files shows that this file is the one being written.
func findHead(files []string, configured string, key *audit.Key) (head *audit.Head, toTheEnd bool) {
	for _, file := range slices.Backward(files) {
		if head := audit.ReadHead(file, key); head != nil {
			return head, true
		}
	}
	if configured == "" {
		return nil, false
	}
	return audit.ReadHead(configured, key), false
}

func printVerified(out io.Writer, r audit.Result) {
	fmt.Fprintf(out, "Intact. Lines: %d. The last one's mac: %s\n", r.Lines, r.LastMAC)
	for _, note := range []struct {
		count  int
		format string
	}{
		{r.Earlier, "Lines of this chain that come before these, and were not checked: %d."},
		{r.Unchained, "Lines from before the chain began, unchanged since then: %d."},
		{r.Cut, "Lines that a crash or a full disk left unfinished: %d."},
		{r.Lost, "Requests for which sluice could not write a line: %d."},
		{r.Chains - 1, "Other chains mixed in, each checked on its own: %d."},
		{r.Payloads, "Payloads that match their lines: %d."},
		{r.PayloadsGone, "Payloads that have expired or were removed: %d."},
	} {
		if note.count > 0 {
			fmt.Fprintf(out, note.format+"\n", note.count)
		}
	}
	if !r.EndChecked {
		fmt.Fprintln(out, "The end was not checked against a head file, so lines after the last may have been removed.")
	}
}
