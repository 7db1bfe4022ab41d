package main

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice-proxy/sluice/internal/config"
)

func keyCommand() *cobra.Command {
	group := &cobra.Command{Use: "key", Short: "Make keys for clients"}
	cmd := &cobra.Command{
		Use:     "new [NAME]",
		Short:   "Make a client key, and the entry for auth.keys that holds only its hash",
		Example: "  sluice key new support-bot --team hr --expires 90d",
		Args:    cobra.MaximumNArgs(1),
	}
	flags := addConfigFlags(cmd)
	var key config.Key
	cmd.Flags().StringVar(&key.Name, "name", "", "the client's name in logs")
	cmd.Flags().StringVar(&key.Team, "team", "", "the client's team; with --config, it must be one of that file's")
	cmd.Flags().StringVar(&key.Expires, "expires", "", "when it stops working: a day such as 2027-06-30, or a number of days such as 90d")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if len(args) > 0 {
			key.Name = args[0]
		}
		if key.Expires, err = expiry(key.Expires); err != nil {
			return err
		}
		if key.Team != "" && flags.file != "" {
			c, err := flags.load()
			if err != nil {
				return err
			}
			if key.Team, err = c.TeamOf(key.Team); err != nil {
				return err
			}
		}
		key.Key = config.Secret("sk-sluice-" + strings.ToLower(rand.Text()+rand.Text()))
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n\nGive the key above to the client; it is stored nowhere. Add this to auth.keys:\n\n%s\n", string(key.Key), keyEntry(key))
		return err
	}
	group.AddCommand(cmd)
	return group
}

// expiry turns the --expires flag into a value for the configuration.
func expiry(given string) (string, error) {
	given = strings.TrimSpace(given)
	if number, ok := strings.CutSuffix(strings.ToLower(given), "d"); ok {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			given = time.Now().UTC().AddDate(0, 0, int(days)).Format(time.RFC3339)
		}
	}
	switch at, err := (config.Key{Expires: given}).Expiry(); {
	case err != nil:
		return "", fmt.Errorf("--%w, or a number of days, such as 90d", err)
	case given != "" && !at.After(time.Now()):
		return "", fmt.Errorf("--expires is %s, which has passed", given)
	}
	return given, nil
}

// keyEntry returns a key's line in the configuration.
func keyEntry(key config.Key) string {
	plain := regexp.MustCompile(`^[a-z][\w.-]*$`)
	var fields []string
	for _, field := range [][2]string{
		{"name", key.Name}, {"team", key.Team}, {"expires", key.Expires}, {"key_hash", fmt.Sprintf("%s%x", config.HashPrefix, key.Digest())},
	} {
		if name, value := field[0], field[1]; plain.MatchString(value) && value != "null" {
			fields = append(fields, name+": "+value)
		} else if value != "" {
			fields = append(fields, name+": "+strconv.Quote(value))
		}
	}
	return "    - {" + strings.Join(fields, ", ") + "}"
}
