<!-- A web view gives its page as virtual children, which come late. A framework numbers their ids anew on each visit. -->
<app>
  <screen name="home">
    <node class="widget.ImageButton" is="clickable" desc="Reload"/>
    <node class="webkit.WebView" id="org.web:id/page" late="3">
      <node class="webkit.WebView" is="scrollable" text="Library">
        <node class="widget.ListView">
          <node><node class="widget.TextView" text="Open daily"/></node>
          <node><node is="clickable" id="link-{n}" desc="Join" goes="join"><node class="widget.TextView" text="Join"/></node></node>
        </node>
        <node class="widget.Button" is="clickable" text="Donate" runs="guarded"/>
      </node>
    </node>
  </screen>
  <screen name="join">
    <node class="widget.ImageButton" is="clickable" desc="Reload"/>
    <node class="webkit.WebView" id="org.web:id/page" late="3">
      <node class="webkit.WebView" is="scrollable" text="Membership">
        <node class="widget.EditText" is="clickable" id=":r{n}:" hint="Name"/>
        <node class="widget.Button" is="clickable submits" id="button-{n}" text="Submit" runs="join"/>
      </node>
    </node>
  </screen>
</app>
