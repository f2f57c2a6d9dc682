package argocd

import (
	"encoding/csv"
	"errors"
	"fmt"
	"strings"

	"github.com/argofleet/argofleet/internal/names"
)

// Role returns a role's full name: admin is role:admin.
func Role(name string) string {
	if name == "" || strings.Contains(name, ":") {
		return name
	}
	return "role:" + name
}

// ParsePolicy checks a policy.csv, and returns the subjects that it has rules for.
// One line that Argo CD cannot read would make it drop the whole policy.
func ParsePolicy(policy string) (subjects []string, err error) {
	for i, line := range strings.Split(policy, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		subject, err := parsePolicyLine(line)
		if err != nil {
			return nil, fmt.Errorf("line %d, %q: %w", i+1, names.Shorten(line, 120), err)
		}
		subjects = append(subjects, subject)
	}
	return subjects, nil
}

func parsePolicyLine(line string) (subject string, err error) {
	reader := csv.NewReader(strings.NewReader(line))
	reader.TrimLeadingSpace = true
	fields, err := reader.Read()
	switch {
	case err != nil:
		return "", errors.New("a quote is out of place; quote a whole field, and double the quotes inside it")
	case fields[0] == "g" && len(fields) != 3:
		return "", errors.New("write it as: g, SUBJECT, ROLE")
	case fields[0] == "p" && (len(fields) != 6 || (fields[5] != "allow" && fields[5] != "deny")):
		return "", errors.New("write it as: p, SUBJECT, RESOURCE, ACTION, OBJECT, allow or deny")
	case fields[0] != "g" && fields[0] != "p":
		return "", errors.New("a line starts with p or g, and then a comma")
	}
	for _, field := range fields {
		// Argo CD would keep the space, and the rule would silently match nothing.
		if field == "" || strings.TrimSpace(field) != field {
			return "", errors.New("a field is empty, or has a space before its comma")
		}
	}
	return fields[1], nil
}
