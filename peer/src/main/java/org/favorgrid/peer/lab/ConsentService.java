package org.favorgrid.peer.lab;

import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.core.PeerCore;
import org.favorgrid.peer.core.PeerEffect;
import org.favorgrid.peer.members.ConsentTable;
import org.favorgrid.peer.members.KnownLabTable;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.sharing.WeeklyHours;
import org.favorgrid.protocol.LabId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives the peer's core the grants, limits and home rule that the member database and the settings call for. For the peer's thread. */
final class ConsentService {
    private static final Logger LOG = LoggerFactory.getLogger(ConsentService.class);

    private final PeerCore core;
    private final MemberDatabase database;
    private final LendingSettings settings;

    /** The labs that are not shut out, which the caller keeps. */
    private final Map<LabId, KnownLabTable.Lab> labs;

    ConsentService(
            PeerCore core, MemberDatabase database, LendingSettings settings, Map<LabId, KnownLabTable.Lab> labs) {
        this.core = core;
        this.database = database;
        this.settings = settings;
        this.labs = labs;
    }

    /** Takes up what an earlier peer had saved, and says what the operator should know. Every lab must have been learnt. */
    void start() {
        setTime();
        database.with(tables -> tables.consent().exchanges())
                .forEach(saved -> core.consent().restore(saved.lab(), saved.told(), saved.heard()));
        LabRelation.warning(settings, labs.values()).ifPresent(LOG::warn);
        database.change(tables -> {
            List<String> dropped = tables.consent().takeFormerlyLentTo().stream()
                    .flatMap(id -> Stream.ofNullable(labs.get(id)))
                    .filter(lab -> lab.lending() == KnownLabTable.Decision.UNDECIDED
                            && !settings.grants(lab, labs).lendsTo())
                    .map(tables.labs()::describe)
                    .sorted()
                    .toList();
            dropped.forEach(lab -> tables.changes().add("the upgrade from 0.1.0", "stopped lending to lab " + lab));
            if (!dropped.isEmpty()) {
                LOG.warn(
                        "Since this upgrade, only accepted labs are lent to. These no longer are:\n  {}\n"
                                + "To lend to one, run `favor peer accept NAME --lend-only`. To lend to every member as before, set all_members = true under [lending].",
                        String.join("\n  ", dropped));
            }
        });
    }

    /** A lab is new, or has changed. */
    void learn(KnownLabTable.Lab lab) {
        if (settings.mentions(lab)) {
            core.policy(settings.policy(labs.values()), EventLoop.now());
            labs.values().stream()
                    .filter(other -> other.inviter().equals(lab.id()))
                    .forEach(this::grant);
        }
        grant(lab);
    }

    void reloadHomeRule() {
        core.consent().keepHome(database.with(tables -> tables.consent().homeOnly()));
    }

    /** Call it once a minute. */
    void setTime() {
        LocalDateTime time = LocalDateTime.now(ZoneId.systemDefault());
        core.consent()
                .setMinuteOfWeek(
                        (time.getDayOfWeek().getValue() - 1) * WeeklyHours.MINUTES_A_DAY
                                + time.get(ChronoField.MINUTE_OF_DAY),
                        EventLoop.now());
    }

    /** Nothing is stored for a lab that has dialled in and is not known, since a member can make any number of those. */
    void save(PeerEffect.Consented news) {
        if (labs.containsKey(news.lab())) {
            database.change(
                    tables -> tables.consent().save(new ConsentTable.Exchange(news.lab(), news.told(), news.heard())));
        }
    }

    private void grant(KnownLabTable.Lab lab) {
        core.know(lab.id(), lab.name(), settings.grants(lab, labs), EventLoop.now());
    }
}
