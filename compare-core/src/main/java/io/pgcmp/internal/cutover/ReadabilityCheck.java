package io.pgcmp.internal.cutover;

import io.pgcmp.internal.plan.ComparisonPlan;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Predicate;

/** Finds, without reading a row, what the final check will not be able to read or compare. */
final class ReadabilityCheck {
    private final CutoverScope scope;
    private final List<Finding> findings = new ArrayList<>();

    ReadabilityCheck(CutoverScope scope) {
        this.scope = scope;
    }

    /** @param named whether another check has already found fault with an object */
    List<Finding> run(Predicate<String> named) {
        ComparisonPlan plan = scope.plan();
        for (TablePlan table : plan.plans()) {
            for (Side side : Side.values()) {
                scope.byOid(side, table.tables().get(side).relation().oid()).ifPresent(each -> check(side, each));
            }
            table.findings().stream().filter(each -> !named.test(each.object())).forEach(findings::add);
        }
        Map<String, ScopedRelation> tables = plan.decided().isEmpty() ? Map.of() : scope.byShownName();
        for (TableResult table : plan.decided()) {
            table.findings().stream().filter(each -> !named.test(each.object())).forEach(findings::add);
            ScopedRelation stored = tables.get(table.table());
            if (table.error() != null && (stored == null || checkBoth(stored))) {
                findings.add(notCompared(table));
            }
        }
        scope.sequences().forEach(this::checkBoth);
        return findings;
    }

    static Finding notCompared(TableResult failed) {
        String detail = "cannot be compared: " + String.valueOf(failed.error()).replace("\n", "; ");
        String remedy = "Remove the cause, or leave the table out with --exclude-table.";
        return Finding.undecided(ObjectKind.TABLE, failed.table(), detail, remedy);
    }

    List<Finding> findings() {
        return findings;
    }

    /** Returns whether the role may read it on both sides. */
    boolean checkBoth(ScopedRelation side1) {
        boolean readable = check(Side.ONE, side1);
        return scope.onSide2(side1).map(side2 -> check(Side.TWO, side2)).orElse(true) && readable;
    }

    /** Returns whether the role may read all of it. */
    private boolean check(Side side, ScopedRelation relation) {
        if (relation.isReadable()) {
            return true;
        }
        String role = Sql.name(scope.roles().get(side));
        StringJoiner grants = new StringJoiner("; ");
        if (!relation.usable()) {
            grants.add("GRANT USAGE ON SCHEMA " + Sql.name(relation.name().schema()) + " TO " + role);
        }
        if (!relation.granted()) {
            grants.add("GRANT SELECT ON " + relation.name().sql() + " TO " + role);
        }
        if (relation.rowSecurity()) {
            grants.add("ALTER ROLE " + role + " BYPASSRLS");
        }
        String detail = "role " + role + " may not read all of it on " + side;
        String remedy = RemedyText.on(side, grants.toString());
        findings.add(Finding.undecided(ObjectKind.GRANT, relation.name().toString(), detail, remedy));
        return false;
    }
}
