package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/memory"
)

func spacesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "spaces", Short: "List the spaces, and whose they are", Args: cobra.NoArgs}
	flags := addConfigFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return withLibrary(cmd, flags, func(_ *engine.Engine, library *memory.Library) error {
			spaces, err := library.Spaces(cmd.Context())
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "SPACE\tCLIENT\tTEAM\tUSER")
			for _, s := range spaces {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", s.Name, cmp.Or(s.Client, "-"), cmp.Or(s.Team, "-"), cmp.Or(printable(s.User), "-"))
			}
			return cmp.Or(err, table.Flush())
		})
	}
	return cmd
}

func searchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search [TEXT]",
		Short: "Find the records that best match a text",
		Example: `  sluice memory search --space work "when do we deploy?"
  echo '{"id":"1","text":"deploy"}' | sluice memory search --space work --jsonl`,
	}
	limit := cmd.Flags().Int("limit", 10, "the most records to show")
	lines := cmd.Flags().Bool("jsonl", false, `read {"id","text"} lines from standard input, and write {"id","hits"} for each`)
	clean := cmd.Flags().Bool("clean", false, "show only what a cloud model may get, with markers for its values")
	return inSpace(cmd, func(s openSpace, args []string) error {
		view, out := s.track(*clean), cmd.OutOrStdout()
		if *lines == (len(args) > 0) {
			return errors.New("give a text to search for, or --jsonl and lines on standard input")
		}
		if *lines {
			return searchLines(cmd, view, *limit)
		}
		hits, err := view.Search(cmd.Context(), strings.Join(args, " "), *limit)
		for _, hit := range hits {
			printRecord(out, view.Shown(cmd.Context(), hit.Record, s.newVault()))
		}
		if err == nil && len(hits) == 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), "nothing matches")
		}
		return err
	})
}

func (s openSpace) track(clean bool) memory.View {
	if clean {
		return s.Clean()
	}
	return s.Full()
}

func searchLines(cmd *cobra.Command, view memory.View, limit int) error {
	type question struct {
		ID   json.RawMessage `json:"id"`
		Text *string         `json:"text"`
	}
	out := json.NewEncoder(cmd.OutOrStdout())
	return eachLine(cmd.InOrStdin(), func(q question) error {
		if q.Text == nil {
			return errors.New(`it has no "text"`)
		}
		hits, err := view.Search(cmd.Context(), *q.Text, limit)
		if err != nil {
			return err
		}
		ids := make([]string, len(hits))
		for i, hit := range hits {
			ids[i] = hit.ID
		}
		return out.Encode(struct {
			ID   json.RawMessage `json:"id"`
			Hits []string        `json:"hits"`
		}{q.ID, ids})
	})
}

// eachLine reads JSON lines, and skips empty ones. Its errors name the line.
func eachLine[T any](in io.Reader, visit func(T) error) error {
	const longest = 1 << 20
	lines, number := bufio.NewScanner(text(in)), 1
	lines.Buffer(nil, longest)
	for ; lines.Scan(); number++ {
		if strings.TrimSpace(lines.Text()) == "" {
			continue
		}
		var value T
		if json.Unmarshal(lines.Bytes(), &value) != nil {
			return fmt.Errorf(`line %d: write one JSON object a line, such as {"id":"1","text":"hello"}`, number)
		}
		if err := visit(value); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d has more than 1 MiB; split it", number)
	}
	return lines.Err()
}

func timelineCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "timeline", Short: "Show the latest records, newest first", Args: cobra.NoArgs}
	limit := cmd.Flags().Int("limit", 20, "the most records to show")
	before := cmd.Flags().String("before", "", "start before this day, time or record's id")
	return inSpace(cmd, func(s openSpace, _ []string) error {
		records, err := s.Full().Timeline(cmd.Context(), *before, *limit)
		for _, r := range records {
			printRecord(cmd.OutOrStdout(), r)
		}
		return err
	})
}

func getCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "get ID...", Short: "Show records, with what they were derived from", Args: cobra.MinimumNArgs(1)}
	return inSpace(cmd, func(s openSpace, ids []string) error {
		for _, id := range ids {
			r, err := s.Full().Get(cmd.Context(), id)
			if err != nil {
				return fmt.Errorf("%s: %w", id, err)
			}
			if printRecord(cmd.OutOrStdout(), r); len(r.Sources) > 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "  from", strings.Join(r.Sources, " "))
			}
		}
		return nil
	})
}

func printRecord(out io.Writer, r memory.Record) {
	fmt.Fprintf(out, "%s  %s  %s  %s\n", r.ID, r.Time.Format("2006-01-02 15:04"), r.Level, r.Kind)
	for line := range strings.Lines(r.Text) {
		fmt.Fprintf(out, "    %s\n", printable(strings.TrimRight(line, "\r\n")))
	}
}

// printable keeps stored text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export", Short: "Write a space as Markdown", Args: cobra.NoArgs,
		Example: `  sluice memory export --space work --clean > work.md
  sluice memory export --space work --out backup`,
	}
	clean := cmd.Flags().Bool("clean", false, "write only what a cloud model may get, with markers for its values")
	folder := cmd.Flags().String("out", "", "write memory-full.md and memory-clean.md into this folder")
	cmd.MarkFlagsMutuallyExclusive("clean", "out")
	return inSpace(cmd, func(s openSpace, _ []string) error {
		if *folder == "" {
			return s.track(*clean).Export(cmd.Context(), cmd.OutOrStdout(), s.newVault())
		}
		if err := os.MkdirAll(*folder, 0o700); err != nil {
			return err
		}
		for i, name := range []string{"memory-full.md", "memory-clean.md"} {
			file, err := os.OpenFile(filepath.Join(*folder, name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
			if err != nil {
				return err
			}
			if err := errors.Join(s.track(i == 1).Export(cmd.Context(), file, s.newVault()), file.Close()); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), file.Name())
		}
		return nil
	})
}
