package org.favorgrid.web.page;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.web.snapshot.LabRow;

/**
 * The layout of the grid's diagram. The labs stand in a ring with this one on top, and an arrow leads from each lender
 * to its borrower.
 */
public record GridDiagram(List<Node> nodes, List<Arrow> arrows, boolean crowded) {
    public static final int WIDTH = 640;
    public static final int HEIGHT = 440;

    private static final int MAX_LABS = 30;
    private static final int MAX_ARROWS = 60;

    /** Past this many, labs have no room for their size, and their names stand out like spokes. */
    private static final int MAX_LARGE = 10;

    private static final Point CENTRE = new Point(WIDTH / 2.0, HEIGHT / 2.0);

    /** Past this many, arrows have no room for a number. */
    private static final int MAX_LABELS = 12;

    public record Point(double x, double y) {
        Point toward(Point other, double distance) {
            double part = distance / Math.max(1, Math.hypot(other.x - x, other.y - y));
            return new Point(x + (other.x - x) * part, y + (other.y - y) * part);
        }

        /** A step to the left, as one faces the other. */
        Point aside(Point other, double distance) {
            Point ahead = toward(other, distance);
            return new Point(x + ahead.y - y, y - ahead.x + x);
        }

        Point midway(Point other) {
            return new Point((x + other.x) / 2, (y + other.y) / 2);
        }

        /** As SVG writes it. */
        public String pair() {
            return Math.round(x * 10) / 10.0 + "," + Math.round(y * 10) / 10.0;
        }
    }

    /** Its name is placed by an SVG transform and text-anchor. */
    public record Node(LabRow lab, Point at, long radius, String nameAt, String anchor) {}

    /** The kind is lent, borrowed or other, as this lab sees it. */
    public record Arrow(LabRow.Loan loan, String kind, String path, String head, double width, Optional<Point> label) {}

    static GridDiagram of(List<LabRow> all, List<LabRow.Loan> loans) {
        List<LabRow> labs = all.subList(0, Math.min(MAX_LABS, all.size()));
        int largest = Math.max(1, labs.stream().mapToInt(LabRow::slots).max().orElse(1));
        boolean crowded = labs.size() > MAX_LARGE;
        double most = crowded ? 11 : Math.min(46, 20 + 90.0 / labs.size());
        Map<String, Node> nodes = new LinkedHashMap<>();
        for (LabRow lab : labs) {
            long radius = Math.round(most * (0.7 + 0.3 * Math.sqrt((double) lab.slots() / largest)));
            double angle = 2 * Math.PI * nodes.size() / labs.size();
            nodes.put(lab.name(), crowded ? small(lab, radius, angle) : large(lab, radius, angle, labs.size()));
        }
        List<LabRow.Loan> drawn = loans.stream()
                .filter(loan -> nodes.containsKey(loan.lender()) && nodes.containsKey(loan.borrower()))
                .limit(MAX_ARROWS)
                .toList();
        return new GridDiagram(
                List.copyOf(nodes.values()),
                drawn.stream()
                        .map(loan -> arrow(
                                loan,
                                requireNonNull(nodes.get(loan.lender())),
                                requireNonNull(nodes.get(loan.borrower())),
                                1
                                        + most
                                                / 9
                                                * Math.sqrt((double) loan.slots()
                                                        / drawn.get(0).slots()),
                                labs.size() > 3,
                                !crowded && drawn.size() <= MAX_LABELS))
                        .toList(),
                crowded);
    }

    private static Node large(LabRow lab, long radius, double angle, int labs) {
        Point at = switch (labs) {
            case 1 -> CENTRE;
            case 2 -> new Point(CENTRE.x() - 170 * Math.cos(angle), CENTRE.y());
            case 3 -> new Point(CENTRE.x() + 235 * Math.sin(angle), 257 - 157 * Math.cos(angle));
            default -> new Point(CENTRE.x() + 235 * Math.sin(angle), CENTRE.y() - 140 * Math.cos(angle));
        };
        return new Node(
                lab,
                at,
                radius,
                "translate(0," + (at.y() < CENTRE.y() - 20 ? -radius - 20 : radius + 20) + ")",
                "middle");
    }

    private static Node small(LabRow lab, long radius, double angle) {
        boolean right = angle < Math.PI;
        return new Node(
                lab,
                new Point(CENTRE.x() + 130 * Math.sin(angle), CENTRE.y() - 130 * Math.cos(angle)),
                radius,
                "rotate(" + (Math.round(Math.toDegrees(angle)) + (right ? -90 : 90)) + ") translate("
                        + (right ? 17 : -17) + ",0)",
                right ? "start" : "end");
    }

    /** It bends to its left, so that two labs which lend to each other get two; and inwards, if labs may be in its way. */
    private static Arrow arrow(LabRow.Loan loan, Node from, Node to, double width, boolean inwards, boolean labelled) {
        Point middle = from.at().midway(to.at());
        Point bend = (inwards ? middle.midway(CENTRE) : middle).aside(to.at(), inwards ? 22 : 48);
        Point start = from.at().toward(bend, from.radius() * 1.1 + 5);
        Point tip = to.at().toward(bend, to.radius() * 1.1 + 3);
        Point neck = tip.toward(bend, 7 + 1.6 * width);
        return new Arrow(
                loan,
                from.lab().self() ? "lent" : to.lab().self() ? "borrowed" : "other",
                "M" + start.pair() + " Q" + bend.pair() + " " + neck.pair(),
                tip.pair() + " " + neck.aside(tip, 3 + width).pair() + " "
                        + neck.aside(tip, -3 - width).pair(),
                Math.round(width * 10) / 10.0,
                labelled ? Optional.of(start.midway(neck).midway(bend)) : Optional.empty());
    }
}
