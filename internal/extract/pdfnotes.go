package extract

import (
	"cmp"
	"errors"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// annotations reads a page's comments, links, attached files and form fields.
// drawn says that one of them is a picture, such as a stamp or a signature in ink.
func (f pdfFile) annotations(page requests.Page) (drawn bool, err error) {
	count, err := f.lib.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return false, err
	}
	hasFields := false
	for i := 0; i < count.Count && !f.stopped(); i++ {
		kind, failure := f.annotation(page, i)
		err = cmp.Or(err, failure)
		switch kind {
		case enums.FPDF_ANNOT_SUBTYPE_WIDGET:
			hasFields = true
		case enums.FPDF_ANNOT_SUBTYPE_INK, enums.FPDF_ANNOT_SUBTYPE_STAMP:
			drawn = true
		case enums.FPDF_ANNOT_SUBTYPE_SOUND, enums.FPDF_ANNOT_SUBTYPE_MOVIE, enums.FPDF_ANNOT_SUBTYPE_SCREEN, enums.FPDF_ANNOT_SUBTYPE_RICHMEDIA, enums.FPDF_ANNOT_SUBTYPE_THREED:
			f.skip(unknown)
		}
	}
	if hasFields {
		err = errors.Join(err, f.fields(page))
	}
	return drawn, err
}

func (f pdfFile) annotation(page requests.Page, index int) (enums.FPDF_ANNOTATION_SUBTYPE, error) {
	opened, err := f.lib.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: index})
	if err != nil {
		return 0, err
	}
	a := opened.Annotation
	defer f.lib.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: a}) //nolint:errcheck // the instance is closed soon anyway
	kind, err := f.lib.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: a})
	if err != nil {
		return 0, err
	}
	value := func(key string) string {
		found, failure := f.lib.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: a, Key: key})
		if failure != nil {
			err = failure
			return ""
		}
		return found.Value
	}
	f.note("Comment", cmp.Or(value("Contents"), value("RC")))
	switch kind.Subtype {
	case enums.FPDF_ANNOT_SUBTYPE_WIDGET: // fields misses one that the form does not list
		f.note(cmp.Or(value("TU"), value("T"), "Field"), value("V"))
	case enums.FPDF_ANNOT_SUBTYPE_LINK:
		err = errors.Join(err, f.link(a))
	case enums.FPDF_ANNOT_SUBTYPE_FILEATTACHMENT:
		file, failure := f.lib.FPDFAnnot_GetFileAttachment(&requests.FPDFAnnot_GetFileAttachment{Document: f.doc, Annotation: a})
		if failure == nil {
			failure = f.embedded(file.Attachment)
		}
		err = errors.Join(err, failure)
		fallthrough
	default:
		f.note("Author", value("T"))
		f.note("Subject", value("Subj"))
	}
	return kind.Subtype, err
}

func (f pdfFile) link(a references.FPDF_ANNOTATION) error {
	link, err := f.lib.FPDFAnnot_GetLink(&requests.FPDFAnnot_GetLink{Annotation: a})
	if err != nil {
		return err
	}
	action, err := f.lib.FPDFLink_GetAction(&requests.FPDFLink_GetAction{Link: link.Link})
	if err != nil || action.Action == nil {
		return err
	}
	uri, err := f.lib.FPDFAction_GetURIPath(&requests.FPDFAction_GetURIPath{Document: f.doc, Action: *action.Action})
	if err == nil && uri.URIPath != nil {
		f.note("Link", *uri.URIPath)
	}
	return err
}

// fields writes each value after its field's name, which tells a detector what it is.
func (f pdfFile) fields(page requests.Page) error {
	form, err := f.lib.GetForm(&requests.GetForm{Page: page})
	if err != nil {
		return err
	}
	for _, field := range form.Fields {
		name := cmp.Or(field.ToolTip, field.Name, "Field")
		if field.Value != nil {
			f.note(name, *field.Value)
		}
		f.note(name, strings.Join(field.Values, ", "))
		f.note("Choices for "+name, strings.Join(field.Options, ", "))
	}
	return nil
}
