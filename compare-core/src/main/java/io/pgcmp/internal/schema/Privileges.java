package io.pgcmp.internal.schema;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNullElse;

import io.pgcmp.internal.schema.Definition.Property;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The privileges on one object that differ. A side that lists none has those that such an object begins with. What
 * neither side has granted or revoked is the server's or an extension's own choice, and is not compared.
 */
final class Privileges {
    private static final String NAME = "(\"(?:[^\"]|\"\")*\"|[^\"=/]*)";
    private static final Pattern ITEM = Pattern.compile(NAME + "=([a-zA-Z*]*)/" + NAME);

    private static final Map<Character, String> KEYWORDS = Map.ofEntries(
            entry('r', "SELECT"),
            entry('a', "INSERT"),
            entry('w', "UPDATE"),
            entry('d', "DELETE"),
            entry('D', "TRUNCATE"),
            entry('x', "REFERENCES"),
            entry('t', "TRIGGER"),
            entry('m', "MAINTAIN"),
            entry('X', "EXECUTE"),
            entry('U', "USAGE"),
            entry('C', "CREATE"),
            entry('s', "SET"),
            entry('A', "ALTER SYSTEM"));

    /** Stands for the owner, so that a change of owner is one difference. */
    private static final String OWNER = "the owner";

    private static final String PUBLIC = "PUBLIC";

    /**
     * One privilege of one role.
     *
     * @param grantor empty for the owner
     */
    private record Privilege(String grantee, String keyword, boolean grantable, String grantor) {
        String describe() {
            return keyword
                    + (grantable ? " WITH GRANT OPTION" : "")
                    + (grantor.isEmpty() ? "" : " GRANTED BY " + grantor);
        }
    }

    private final Definition listed;
    private final boolean comparesMaintain;
    private final Pair<List<Privilege>> held;
    private final List<Privilege> differing = new ArrayList<>();

    /** MAINTAIN is part of ALL since 17, and cannot be compared with an older side. */
    Privileges(DefinitionPair pair, boolean comparesMaintain) {
        this.comparesMaintain = comparesMaintain;
        listed = pair.either();
        Pair<List<Privilege>> initial =
                Pair.of(side -> parse(requireNonNullElse(pair.get(side), listed), Property.INITIAL_ACL));
        held = Pair.of(side -> {
            Definition own = pair.get(side);
            return own == null ? initial.get(side) : parse(own, Property.ACL);
        });
        for (Side side : Side.values()) {
            for (Privilege each : held.get(side)) {
                boolean asInitially = initial.get(side).contains(each)
                        && !initial.get(side.other()).contains(each);
                if (!held.get(side.other()).contains(each) && !asInitially) {
                    differing.add(each);
                }
            }
        }
    }

    private List<Privilege> parse(Definition definition, Property acl) {
        String owner = TableName.shown(SqlTerm.unquoted(definition.require(Property.ACL_OWNER)));
        List<Privilege> privileges = new ArrayList<>();
        for (String item : definition.list(acl)) {
            Matcher parts = ITEM.matcher(item);
            if (!parts.matches()) {
                throw new IllegalStateException("unexpected privilege " + item);
            }
            String grantee = role(parts.group(1));
            String grantor = role(parts.group(3));
            String letters = parts.group(2);
            for (int i = 0; i < letters.length(); i++) {
                char letter = letters.charAt(i);
                if (letter != '*'
                        && (letter != 'm' || comparesMaintain)
                        && (grantee.equals(owner) || !ManagedServices.isRole(grantee))) {
                    privileges.add(new Privilege(
                            grantee.equals(owner) ? OWNER : grantee,
                            KEYWORDS.getOrDefault(letter, String.valueOf(letter)),
                            letters.startsWith("*", i + 1),
                            grantor.equals(owner) || ManagedServices.isRole(grantor) ? "" : grantor));
                }
            }
        }
        return privileges;
    }

    private static String role(String printed) {
        return printed.isEmpty() ? PUBLIC : TableName.shown(SqlTerm.unquoted(printed));
    }

    /** One for each role whose privileges differ. */
    List<Finding.Attribute> attributes() {
        return differing.stream()
                .map(Privilege::grantee)
                .distinct()
                .map(grantee -> new Finding.Attribute(
                        "privileges of " + grantee,
                        describe(held.side1(), grantee),
                        describe(held.side2(), grantee),
                        List.of()))
                .toList();
    }

    private static @Nullable String describe(List<Privilege> privileges, String grantee) {
        List<String> own = privileges.stream()
                .filter(each -> each.grantee.equals(grantee))
                .map(Privilege::describe)
                .sorted()
                .toList();
        return own.isEmpty() ? null : String.join(", ", own);
    }

    /** Revokes first, since a privilege that is held otherwise on side 2 is then granted again. */
    String remedy() {
        Stream<String> revokes =
                differing.stream().filter(held.side2()::contains).map(each -> statement("REVOKE", each, " FROM "));
        Stream<String> grants = differing.stream()
                .filter(held.side1()::contains)
                .map(each -> statement("GRANT", each, " TO ") + (each.grantable ? " WITH GRANT OPTION" : ""));
        return Stream.concat(revokes, grants).collect(Collectors.joining("; "));
    }

    private String statement(String verb, Privilege privilege, String direction) {
        String grantee = direction
                + switch (privilege.grantee) {
                    case OWNER -> listed.require(Property.ACL_OWNER);
                    case PUBLIC -> PUBLIC;
                    default -> Sql.name(SqlTerm.unquoted(privilege.grantee));
                };
        String action = verb + " " + privilege.keyword;
        if (listed.kind() == ObjectKind.DEFAULT_PRIVILEGE) {
            int on = listed.name().lastIndexOf(" ON ");
            return "ALTER DEFAULT PRIVILEGES " + listed.name().substring(0, on) + " " + action
                    + listed.name().substring(on) + grantee;
        }
        Definition object = listed.hasWholeName() ? listed : listed.requireParent();
        if (object.keyword().equals("COLUMN")) {
            List<String> name = SqlTerm.tokens(object.name());
            return action + " (" + name.get(4) + ") ON " + String.join("", name.subList(0, 3)) + grantee;
        }
        String keyword = switch (object.kind()) {
            case VIEW, MATERIALIZED_VIEW, FOREIGN_TABLE -> "TABLE";
            case AGGREGATE -> "FUNCTION";
            case FOREIGN_SERVER -> "FOREIGN SERVER";
            default -> object.keyword();
        };
        return action + " ON " + keyword + " " + object.name().replace("(*)", "()") + grantee;
    }
}
