package io.pgcmp.internal.plan.types;

import io.pgcmp.internal.catalog.DatabaseFacts;
import io.pgcmp.internal.catalog.DatabaseFacts.MoneyFormat;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.TransferZone;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.replication.Subscription;
import io.pgcmp.internal.replication.TableReplication;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the settings under which a table's values reached side 2. Side 1 prints text under those of the replication
 * role, and side 2 reads it under those of the subscription's owner. What cannot be told is an error, not a guess.
 */
public record ValueTransfer(
        Optional<String> timeZone,
        boolean asIs,
        Pair<ServerFacts> servers,
        TableReplication replication,
        Pair<DatabaseFacts> databases) {
    private static final String MIXED =
            "Changes arrive in binary, but the first copy was text, so the table may hold values of both kinds.";
    private static final String SEVERAL_ROLES = "The roles that may have replicated the table differ in this setting.";
    private static final String EXCLUDE_MONEY = "Leave the money columns out with --exclude-columns.";

    /** {@code --timezone} names side 2's zone. It stands for side 1's only where that cannot be told. */
    TransferZone zone(Side side) {
        DatabaseFacts database = databases.get(side);
        Optional<TransferZone> given =
                timeZone.map(name -> new TransferZone(database.zoneName(name), "given with --timezone"));
        if (given.isPresent() && side == Side.TWO) {
            return given.get();
        }
        List<TransferZone> zones = new ArrayList<>();
        if (sendsBinary()) {
            zones.add(new TransferZone("UTC", "binary values are not converted"));
        }
        if (sendsText()) {
            List<DatabaseFacts.Setting> settings = settings(side, "timezone");
            if (settings.isEmpty()) {
                return given.orElseThrow(() -> unknownZone(side, "This role may not read the server's configuration."));
            }
            settings.forEach(
                    setting -> zones.add(new TransferZone(database.zoneName(setting.value()), setting.source())));
        }
        return zones.stream().allMatch(zones.get(0)::sameAs)
                ? zones.get(0)
                : given.orElseThrow(() -> unknownZone(side, sendsBinary() ? MIXED : SEVERAL_ROLES));
    }

    private static PgcmpException unknownZone(Side side, String why) {
        return new PgcmpException("cannot tell in which time zone " + side + " converted this table's timestamps")
                .detail(why)
                .hint("Give the zone with --timezone, or leave the columns out with --exclude-columns.");
    }

    /** Whether the same amount is stored as another integer on side 2. */
    boolean rescalesMoney() {
        if (!sendsText() || money(Side.ONE).digits() == money(Side.TWO).digits()) {
            return false;
        }
        if (sendsBinary()) {
            throw new PgcmpException("lc_monetary gives money another number of fraction digits on each side")
                    .detail(MIXED)
                    .hint(EXCLUDE_MONEY);
        }
        return true;
    }

    MoneyFormat money(Side side) {
        List<MoneyFormat> formats = settings(side, "lc_monetary").stream()
                .map(setting -> databases.get(side).moneyFormat(setting.value()))
                .distinct()
                .toList();
        if (formats.isEmpty()
                || formats.stream().map(MoneyFormat::digits).distinct().count() > 1) {
            throw new PgcmpException("cannot tell under which lc_monetary " + side + " converted this table's money")
                    .detail(formats.isEmpty() ? "This role's own setting hides the server's." : SEVERAL_ROLES)
                    .hint(EXCLUDE_MONEY);
        }
        return new MoneyFormat(formats.get(0).digits(), formats.stream().allMatch(MoneyFormat::printsLikeC));
    }

    /** A side's money can be compared with a type that is no number only by its text. */
    void requirePlainMoney(Side side) {
        if (!money(side).printsLikeC()) {
            throw new PgcmpException(
                            "money under " + side + "'s lc_monetary can be compared only with money or numbers")
                    .hint(EXCLUDE_MONEY);
        }
    }

    /** Whatever it is asked for, a publisher before 14 sends text, and so does pglogical to another major version. */
    private boolean isBinary(Subscription subscription) {
        return subscription.binary()
                && (subscription.isNative()
                        ? servers.side1().majorVersion() >= 14
                        : servers.map(ServerFacts::majorVersion).same());
    }

    private boolean sendsBinary() {
        return replication.subscriptions().stream().anyMatch(this::isBinary);
    }

    private boolean sendsText() {
        List<Subscription> subscriptions = replication.subscriptions();
        if (subscriptions.isEmpty()) {
            return !(servers.map(ServerFacts::identity).same() && servers.either(ServerFacts::inRecovery));
        }
        // The first copy is text before 16, and always with pglogical.
        return servers.either(each -> each.majorVersion() < 16)
                || subscriptions.stream().anyMatch(each -> !isBinary(each) || !each.isNative());
    }

    /** The values that a parameter may have had. Empty if one of them cannot be read. */
    private List<DatabaseFacts.Setting> settings(Side side, String parameter) {
        DatabaseFacts database = databases.get(side);
        List<@Nullable String> roles = new ArrayList<>();
        replication.subscriptions().forEach(each -> roles.add(side == Side.ONE ? each.senderRole() : each.owner()));
        boolean mayBeFed = replication.mode() != ReplicationMode.NONE || asIs;
        if (roles.isEmpty() ? mayBeFed : roles.contains(null)) {
            roles.addAll(database.rolesThatSet(parameter));
            roles.add(null);
        } else if (roles.isEmpty()) {
            roles.add(null);
        }
        List<DatabaseFacts.Setting> settings = new ArrayList<>();
        for (String role : roles) {
            database.setting(parameter, role).ifPresent(settings::add);
        }
        return settings.size() == roles.size() ? settings : List.of();
    }
}
