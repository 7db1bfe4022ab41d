package dashboard

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// Nothing else can be edited. None of these keys holds a secret, an address or a file's name.
var (
	editableKeys = []string{"privacy", "routers", "routing"}
	promptNames  = []string{"guard", "judge", "detector"}
)

// A section is one thing that can be edited: a top-level key's lines, or a prompt.
type section struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// File is where it is saved, and ReadOnly why it cannot be.
	File     string `json:"file"`
	ReadOnly string `json:"read_only,omitempty"`
	// Overrides are its keys that have no effect, because a variable or a flag sets them too.
	Overrides []config.Override `json:"overrides,omitempty"`

	// Warnings are those of the running configuration, once the section is saved.
	Warnings []string `json:"warnings,omitempty"`

	document document
	// isNew says that a prompt is still the built-in one, so that File has to be made.
	isNew bool
}

func (d *Dashboard) sections(*http.Request) (any, error) {
	d.editing.Lock()
	defer d.editing.Unlock()
	var all []section
	for _, name := range slices.Concat(editableKeys, promptNames) {
		all = append(all, d.section(name))
	}
	return map[string]any{"sections": all}, nil
}

func (d *Dashboard) section(name string) section {
	s := section{Name: name, File: d.file}
	var fileErr, err error
	s.document, fileErr = d.readFile()
	if slices.Contains(editableKeys, name) {
		s.Text, err = s.document.get(name)
		s.Overrides = d.proxy.Sources().Overrides([]byte(s.Text))
	} else {
		c := d.proxy.Engine().Config
		s.Text, err = c.Prompt(name)
		if s.File = c.Prompts.File(name); s.File == "" { // a variable that names a file does no harm: that file is the one edited
			s.Overrides = d.proxy.Sources().Overrides([]byte("prompts: {" + name + ": new.md}"))
		}
		if s.File != "" && err == nil {
			err = checkWritable(s.File)
		} else if s.File == "" && d.file != "" {
			s.File, s.isNew = strings.TrimSuffix(d.file, filepath.Ext(d.file))+"."+name+".md", true
		}
	}
	if err = errors.Join(fileErr, err); err != nil {
		s.ReadOnly = err.Error()
	}
	return s
}

// readFile returns the config file even if the error is that it cannot be written.
func (d *Dashboard) readFile() (document, error) {
	if d.file == "" {
		return "", errors.New("sluice runs without a config file; start it with --config FILE to edit here")
	}
	if info, err := os.Stat(d.file); err != nil || !info.Mode().IsRegular() { // reading a pipe could hang
		return "", fmt.Errorf("%s is gone, or is no plain file", d.file)
	}
	content, err := os.ReadFile(d.file)
	if err != nil {
		return "", err
	}
	return document(content), checkWritable(d.file)
}

func checkWritable(path string) error {
	// Check the mode as well, since root may write to a file that was meant to be read-only.
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o222 != 0 {
		if file, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
			return file.Close()
		}
	}
	return fmt.Errorf("%s is read-only; change it where it comes from", path)
}

// edit validates a section's new text and, with save, writes and applies it.
func (d *Dashboard) edit(r *http.Request, save bool) (any, error) {
	name := chi.URLParam(r, "name")
	if all := slices.Concat(editableKeys, promptNames); !slices.Contains(all, name) {
		return nil, refusal.New(http.StatusNotFound, "not_editable", "the dashboard edits only: %s", strings.Join(all, ", "))
	}
	body, err := readText(r)
	if err != nil {
		return nil, err
	}
	d.editing.Lock()
	defer d.editing.Unlock()
	s := d.section(name)
	switch {
	case s.ReadOnly != "":
		return nil, refusal.New(http.StatusConflict, "read_only", "%s", s.ReadOnly)
	case save && body.Was != nil && *body.Was != s.Text && !sameText(*body.Text, s.Text): // a save may be sent twice
		return nil, refusal.New(http.StatusConflict, "changed", "%s has changed since you opened it; copy your edit, then revert to see the new text", name)
	}
	next, err := d.validate(s, *body.Text)
	if err != nil {
		return nil, refusal.New(http.StatusUnprocessableEntity, "invalid_config", "%v", err)
	}
	if !save {
		if slices.Contains(editableKeys, name) {
			s.Overrides = d.proxy.Sources().Overrides([]byte(*body.Text))
		}
		return s, nil
	}
	if err := d.apply(d.save(s, *body.Text, next)); err != nil {
		return nil, err
	}
	s = d.section(name)
	s.Warnings = d.proxy.Engine().Config.Warnings()
	return s, nil
}

func sameText(a, b string) bool { return strings.TrimSpace(withLF(a)) == strings.TrimSpace(withLF(b)) }

// apply reloads the configuration, unless saving it has failed.
func (d *Dashboard) apply(saveErr error) error {
	if saveErr != nil {
		return refusal.New(http.StatusInternalServerError, "not_saved", "nothing was saved: %v", saveErr)
	}
	if err := d.proxy.Reload(); err != nil {
		return refusal.New(http.StatusInternalServerError, "not_reloaded", "saved, but the old configuration still runs: %v", err)
	}
	return nil
}

// validate returns the config file as it would be with a section's new text.
func (d *Dashboard) validate(s section, text string) (document, error) {
	if slices.Contains(editableKeys, s.Name) {
		next, err := s.document.set(s.Name, text)
		if err != nil {
			return "", err
		}
		if strings.TrimSpace(string(next)) == "" {
			next = "# The built-in defaults.\n" // an empty file is not reloaded
		}
		return next, d.proxy.Try([]byte(next))
	}
	if s.Name != "guard" && strings.TrimSpace(text) == "" {
		return "", fmt.Errorf("the %s needs a prompt; to get the built-in one back, remove prompts.%[1]s from the config file", s.Name)
	}
	if err := d.proxy.Try([]byte(s.document)); err != nil || !s.isNew {
		return s.document, err
	}
	if _, err := os.Lstat(s.File); !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s is in the way; move it, or name it as prompts.%s in the config file", s.File, s.Name)
	}
	return s.document.withPrompt(s.Name, filepath.Base(s.File))
}

func (d *Dashboard) save(s section, text string, next document) error {
	if slices.Contains(editableKeys, s.Name) {
		return overwrite(d.file, []byte(next))
	}
	prompt := []byte(strings.TrimSpace(text) + "\n")
	if !s.isNew {
		return overwrite(s.File, prompt)
	}
	err := os.WriteFile(s.File, prompt, 0o644)
	if err == nil {
		err = overwrite(d.file, []byte(next))
	}
	if err != nil {
		os.Remove(s.File)
	}
	return err
}

// overwrite writes in place, which keeps the file's owner, mode and links, and
// works where the file alone is mounted into a container. The file is never
// emptied first, so the old content still fits if the disk turns out to be full.
func overwrite(path string, content []byte) error {
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	put := func(content []byte) error {
		if _, err := file.WriteAt(content, 0); err != nil {
			return err
		}
		return errors.Join(file.Truncate(int64(len(content))), file.Sync())
	}
	if err := put(content); err != nil {
		return errors.Join(err, put(old))
	}
	return nil
}
