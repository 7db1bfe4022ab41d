package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice-proxy/sluice/internal/memory"
)

func addCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "add [TEXT]", Short: "Remember a text, or standard input"}
	return inSpace(cmd, func(s openSpace, args []string) error {
		entry := memory.Entry{Text: strings.Join(args, " ")}
		if len(args) == 0 {
			input, err := io.ReadAll(io.LimitReader(text(cmd.InOrStdin()), 2*memory.MaxText))
			if err != nil {
				return err
			}
			entry.Text = strings.TrimSpace(strings.ReplaceAll(string(input), "\r\n", "\n"))
		}
		r, err := entry.Record()
		if err != nil {
			return err
		}
		records := []memory.Record{r}
		if _, err := s.Add(cmd.Context(), records); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), r.ID, records[0].Level)
		s.embed(cmd)
		return nil
	})
}

// embed only warns, since the records are stored and a running proxy embeds them later.
func (s openSpace) embed(cmd *cobra.Command) {
	if err := s.Embed(cmd.Context()); err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "sluice: some records have no embedding yet:", err)
	}
}

// A label is an id or a session, which other programs often write as a number.
type label string

func (l *label) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, &number) == nil {
		*l = label(number)
		return nil
	}
	return json.Unmarshal(data, (*string)(l))
}

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "import", Short: `Remember {"id","text","time","session"} lines from standard input, in order`, Args: cobra.NoArgs,
		Example: `  echo '{"id":"1","text":"We deploy on Tuesdays","time":"2027-01-05"}' | sluice memory import --space work`,
	}
	return inSpace(cmd, func(s openSpace, _ []string) error {
		type line struct {
			ID, Session label
			Text        *string
			Time        string
		}
		var records []memory.Record
		if err := eachLine(cmd.InOrStdin(), func(l line) error {
			if l.Text == nil {
				return errors.New(`it has no "text"`)
			} else if strings.TrimSpace(*l.Text) == "" {
				return nil
			}
			r, err := memory.Entry{ID: string(l.ID), Text: *l.Text, Time: l.Time, Session: string(l.Session)}.Record()
			records = append(records, r)
			return err
		}); err != nil {
			return fmt.Errorf("%w; nothing was imported", err)
		}
		added, err := s.Add(cmd.Context(), records)
		if err != nil {
			return fmt.Errorf("%w; importing the same lines again adds the rest", err)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "records imported: %d\n", added)
		if known := len(records) - added; known > 0 {
			fmt.Fprintf(cmd.OutOrStdout(), "left out, because the space has their ids: %d\n", known)
		}
		s.embed(cmd)
		return nil
	})
}

func forgetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "forget [ID]...", Short: "Erase records, and the answers and notes that were derived from them",
		Example: `  sluice memory forget --space work 3f9ab21c07de
  sluice memory forget --space work --before 2027-01-01
  sluice memory forget --space work --all`,
	}
	all := cmd.Flags().Bool("all", false, "erase the whole space")
	before := cmd.Flags().String("before", "", "erase all that is older than this day or time")
	cmd.MarkFlagsMutuallyExclusive("all", "before")
	return inSpace(cmd, func(s openSpace, ids []string) (err error) {
		if (*all || *before != "") == (len(ids) > 0) {
			return errors.New("say what to forget with one of these: ids, --before or --all")
		}
		var oldest time.Time
		if *before != "" {
			if oldest, err = memory.ParseTime(*before); err != nil {
				return fmt.Errorf("--before: %w", err)
			}
		}
		for _, id := range ids {
			if _, err := s.Full().Get(cmd.Context(), id); errors.Is(err, memory.ErrNotFound) {
				return fmt.Errorf("%s: %w; nothing was forgotten", id, err)
			}
		}
		count, err := s.Forget(cmd.Context(), func(r memory.Record) bool { return *all || r.Time.Before(oldest) || slices.Contains(ids, r.ID) })
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "records forgotten: %d\n", count)
		}
		return err
	})
}

func distilCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "distil", Aliases: []string{"distill"}, Short: "Have the local model distil the waiting turns now", Args: cobra.NoArgs}
	return inSpace(cmd, func(s openSpace, _ []string) error {
		written, err := s.Distil(cmd.Context())
		fmt.Fprintf(cmd.OutOrStdout(), "notes written: %d\n", written)
		s.embed(cmd)
		return err
	})
}
