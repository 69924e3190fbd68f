package lab;

public class Cell {
    public static final Cell WALL = new Cell('#');

    public char mark;

    public Cell(char mark) { this.mark = mark; }
}
