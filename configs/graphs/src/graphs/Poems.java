package graphs;

import java.util.Map;
import java.util.TreeMap;

/** Strings and field names in Chinese. */
public class Poems {
    record Poem(String 作者, String 正文, int 句数) {}

    static final Map<String, Poem> 诗集 = new TreeMap<>();

    public static void main(String[] arguments) {
        诗集.put("静夜思", new Poem("李白", "床前明月光，疑是地上霜。举头望明月，低头思故乡。", 4));
        诗集.put("春晓", new Poem("孟浩然", "春眠不觉晓，处处闻啼鸟。夜来风雨声，花落知多少。", 4));
    }
}
